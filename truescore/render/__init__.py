"""Results to pages, figures and tables. Nothing here computes a statistic."""
