"""The options of an audit against gold."""

from truescore.core.options import Options


class AgreementReading(Options):
    """Joins the leaderboard's options for reading."""


class AgreementSettings(Options):
    """Joins the leaderboard's settings."""
