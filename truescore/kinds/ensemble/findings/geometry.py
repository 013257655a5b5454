"""How the judges' error splits into what they share and what they do not."""

from dataclasses import dataclass

from truescore.kinds.ensemble.results import EnsembleResults

_ABOUT_SEVERAL_JUDGES = ("disagreement", "effective_judges")


@dataclass(frozen=True)
class ErrorSplit:
    worth_more_than_their_number: bool
    has_mean_correlation: bool
    draws_correlations: bool  # one correlation is no picture
    rows: list[int]  # of the geometry, that say something of this data


def error_split(results: EnsembleResults) -> ErrorSplit:
    judges, effective = len(results.panel), results.geometry.effective_judges.value or 0
    return ErrorSplit(
        worth_more_than_their_number=1 < judges < effective,
        has_mean_correlation=results.mean_correlation is not None,
        draws_correlations=judges > 2 and bool(results.data.anchors),
        rows=[
            at
            for at, (name, estimate) in enumerate(results.geometry)
            if estimate.value is not None and (judges > 1 or name not in _ABOUT_SEVERAL_JUDGES)
        ],
    )
