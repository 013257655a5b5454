"""One module for each question that a leaderboard answers. Verdicts in, results out."""
