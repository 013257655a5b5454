"""Analysis: one module for each question that an article asks. Verdicts in, Results out."""
