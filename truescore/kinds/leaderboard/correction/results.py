"""The results of correcting a judge's scores by human labels."""

from truescore.core.results import Record


class CorrectionResults(Record):
    """Judges are referred to by their position in the leaderboard."""
