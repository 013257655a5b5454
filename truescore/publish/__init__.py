"""Studies, sites, and getting them safely onto disk."""
