"""From a table's bytes to rows whose columns have roles."""
