"""The options of a leaderboard that human labels correct."""

from truescore.core.options import Options


class CorrectionReading(Options):
    """Joins the leaderboard's options for reading."""
