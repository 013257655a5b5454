"""What is true of a leaderboard and worth saying, section by section. Templates only word it."""
