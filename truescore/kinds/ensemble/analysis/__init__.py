"""One module for each question of the audit. Candidates in, results out."""
