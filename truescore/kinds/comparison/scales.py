"""How the comparison's scores and its margin are written."""

from truescore.kinds.comparison.results import ComparisonResults
from truescore.render.numbers import Scale


def scale_of(results: ComparisonResults) -> Scale:
    data = results.data
    # With no variation in the gap, the scores' own size says how many decimals they need.
    size = results.se or (0 if data.are_verdicts else abs(results.baseline.score) / 100)
    return Scale.fitting(
        [size], percent=data.are_fractions, alpha=results.settings.alpha, unit=data.score_unit
    )


def margin_text(results: ComparisonResults, scale: Scale) -> str:
    """With every digit that was given, since the decision turns on it."""
    size = f"{(results.settings.margin or 0) * scale.factor:,.10f}".rstrip("0").rstrip(".")
    return "1 point" if size == "1" and scale.percent else scale.amount(size)
