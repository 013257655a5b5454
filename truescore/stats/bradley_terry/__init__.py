"""Ratings from pairwise votes (Bradley and Terry 1952). Strengths are in log odds."""
