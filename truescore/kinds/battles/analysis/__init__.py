"""One module for each question about the votes. Battles in, results out."""
