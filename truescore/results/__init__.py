"""`results.json`: the one hand-over from analysis to rendering. It holds no per-example data."""

from truescore.results.common import Provenance
from truescore.results.ensemble import EnsembleResults
from truescore.results.leaderboard import LeaderboardResults
from truescore.results.storage import Results, dump_results, load_results
from truescore.results.validation import ValidationResults

__all__ = [
    "EnsembleResults",
    "LeaderboardResults",
    "Provenance",
    "Results",
    "ValidationResults",
    "dump_results",
    "load_results",
]
