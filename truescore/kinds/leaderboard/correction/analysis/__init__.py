"""The statistics of a corrected leaderboard."""
