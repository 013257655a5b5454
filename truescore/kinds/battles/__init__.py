"""Leaderboards of pairwise votes, which reuse the leaderboard's sections."""
