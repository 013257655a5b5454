"""Judge scores corrected by a few human labels."""
