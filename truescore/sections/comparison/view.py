"""A comparison as its sections see it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from truescore.core.results import FRAME
from truescore.render.figures.layers import Mark
from truescore.render.figures.palette import BLUE, MUTED, ORANGE
from truescore.render.numbers import Scale, whole
from truescore.render.tables.model import Column, deciding, numbers, ranges
from truescore.sections import View
from truescore.sections.comparison.core import ComparisonResults, Side

MARKS = {
    "better": Mark(BLUE, label="Better"),
    "better, taken alone": Mark(BLUE, filled=False, label="Better, taken alone"),
    "within-margin": Mark(BLUE, filled=False, label="Within the margin"),
    "worse": Mark(ORANGE, "D", label="Worse"),
    "worse, taken alone": Mark(ORANGE, "D", filled=False, label="Worse, taken alone"),
    "usually-worse": Mark(ORANGE, "v", label="Usually worse"),
    "undecided": Mark(MUTED, filled=False, label="Undecided"),
    "continue": Mark(MUTED, filled=False, label="No decision yet"),
}


@dataclass(frozen=True)
class ComparisonView(View[ComparisonResults]):
    @cached_property
    def scale(self) -> Scale:
        results, data = self.results, self.results.data
        # With no variation in the gap, the scores' own size says how many decimals they need.
        size = results.se or (0 if data.are_verdicts else abs(results.baseline.score) / 100)
        return Scale.fitting(
            [size], percent=data.are_fractions, alpha=results.settings.alpha, unit=data.score_unit
        )

    @property
    def words(self) -> Mapping[str, object]:
        missing = self.results.missing
        lacking = missing.absent + missing.blank - missing.repeats_not_run
        return {
            "scale": self.scale,
            "unit": self.results.data.cluster_noun or "example",
            "margin": self._margin,
            "lacking": lacking,
            "counted_as_failed": lacking > 0 and missing.counted_as is not None,
        }

    @property
    def gist(self) -> str:
        """Also the command's first line, which scripts read up to its colon."""
        results = self.results
        runs = f"{_run(results.candidate)} against {_run(results.baseline)}"
        better = "lower" if results.settings.lower_is_better else "higher"
        return f"{results.decision}: {runs}; {better} is better"

    @property
    def axis(self) -> str:
        return f"Candidate minus baseline{self.scale.gap_unit}"

    def gap_columns(
        self, data: Mapping[str, Sequence[Any]], baseline: list[float], candidate: list[float]
    ) -> list[Column]:
        scale = self.scale
        return [
            numbers(f"Baseline{scale.score_unit}", baseline, scale.number),
            numbers(f"Candidate{scale.score_unit}", candidate, scale.number),
            deciding(numbers(f"Gap{scale.gap_unit}", data["gap"], scale.gap)),
            ranges(f"{scale.level} interval", data["low"], data["high"], scale.gap_interval),
        ]

    def changes_since(self, saved: ComparisonResults) -> Iterator[str]:
        new = self.results
        if saved.decision != new.decision:
            yield f"The decision is now {new.decision}; it was {saved.decision}."
        if saved.passed != new.passed:
            yield f"The gate now {'passes; it failed' if new.passed else 'fails; it passed'}."
        then, now = ComparisonView(saved).scale.gap(saved.gap), self.scale.gap(new.gap)
        if then != now:
            yield f"The gap{self.scale.gap_unit} is now {now}; it was {then}."
        if saved.n != new.n:
            yield f"Examples: {whole(new.n)}, from {whole(saved.n)}."

    @property
    def _margin(self) -> str | None:
        """With every digit that was given, since the decision turns on it."""
        if (margin := self.results.settings.margin) is None:
            return None
        size = f"{margin * self.scale.factor:,.10f}".rstrip("0").rstrip(".")
        return "1 point" if size == "1" and self.scale.percent else self.scale.amount(size)


def _run(side: Side) -> str:
    if side.source == FRAME:
        return side.name
    return side.source if side.is_named_by_source else f"{side.name} ({side.source})"
