"""The judge-ensemble audit: Candidates in, EnsembleResults out."""
