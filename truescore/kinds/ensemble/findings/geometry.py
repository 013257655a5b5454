"""How the judges' error splits into what they share and what they do not."""

from dataclasses import dataclass

from truescore.kinds.ensemble.results import EnsembleResults


@dataclass(frozen=True)
class ErrorSplit:
    worth_more_than_their_number: bool
    has_mean_correlation: bool


def error_split(results: EnsembleResults) -> ErrorSplit:
    effective = results.geometry.effective_judges.value or 0
    return ErrorSplit(1 < len(results.panel) < effective, results.mean_correlation is not None)
