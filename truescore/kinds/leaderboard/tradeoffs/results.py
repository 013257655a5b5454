"""The results of further metrics and cost."""

from truescore.core.results import Record


class TradeoffResults(Record):
    """Judges are referred to by their position in the leaderboard."""
