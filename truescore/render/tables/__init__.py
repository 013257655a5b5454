"""Tables: the full-precision columns of each CSV, and the cells that people read."""
