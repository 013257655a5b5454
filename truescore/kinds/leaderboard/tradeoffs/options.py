"""The options of further metrics and cost."""

from truescore.core.options import Options


class TradeoffReading(Options):
    """Joins the leaderboard's options for reading."""


class TradeoffSettings(Options):
    """Joins the leaderboard's settings."""
