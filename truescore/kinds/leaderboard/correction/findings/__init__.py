"""What is true of a corrected leaderboard, and worth saying."""
