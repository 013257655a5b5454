"""The results of an audit against gold."""

from truescore.core.results import Record


class AgreementResults(Record):
    """Judges are referred to by their position in the leaderboard."""
