"""How the audit's numbers are written."""

from truescore.kinds.ensemble.results import EnsembleResults, Estimate
from truescore.render.numbers import digits_for, fixed, span


class Units:
    """Decimals that suit the anchors' scale: one choice for variances, one for scores."""

    def __init__(self, results: EnsembleResults) -> None:
        found = results.geometry
        total = abs(found.common_mode.value or 0) + (found.disagreement.value or 0)
        self._variance_digits = max(1, digits_for(total) + 1)
        self._score_digits = max(1, digits_for(total**0.5) + 1)

    def variance(self, value: float | None) -> str:
        return fixed(value, self._variance_digits)

    def score(self, value: float | None) -> str:
        return fixed(value, self._score_digits)

    def gain(self, value: float | None) -> str:
        return fixed(value, self._score_digits, signed=True)

    def score_interval(self, estimate: Estimate) -> str:
        return span(self.score(estimate.low), self.score(estimate.high))

    @staticmethod
    def as_given(value: float) -> str:
        return f"{value:g}"

    def scale(self, ends: tuple[float, float]) -> str:
        return span(*map(self.as_given, ends))
