"""What a plan asks, saves and calls things."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from truescore.core.options import Option, Options
from truescore.core.results import Record, ResultsOfData
from truescore.inputs.options import PilotReading
from truescore.ranking.options import ScoreSettings
from truescore.render.numbers import Scale, count, roughly, share
from truescore.sections import View
from truescore.sections.crossed import Crossed

PRICED = ("answer", "example", "run", "label")


def _as_words(given: Any) -> Any:
    """From Python, a price may be a number, and several a dictionary."""
    if isinstance(given, Mapping):
        return tuple(f"{what}={price}" for what, price in given.items())
    return tuple(map(str, given if isinstance(given, list | tuple) else [given]))


class Aim(Options):
    """The gap to find, and what a run costs."""

    gap: Annotated[
        float | None,
        Option(
            "G", "The smallest gap that matters, in the score's units: 0.02 is two points.", 0.02
        ),
    ] = None
    disagreement: Annotated[
        float | None,
        Field(gt=0, le=1),
        Option("SHARE", "In place of a pilot: the share of examples on which two differ.", 0.1),
    ] = None
    systems: Annotated[
        int, Field(ge=2, le=10_000), Option("J", "Allow for testing all pairs of this many.")
    ] = 2
    cost: Annotated[
        tuple[str, ...],
        BeforeValidator(_as_words),
        Option(
            "PRICE",
            "Of one answer, or the pilot's column of that; or example=, run= or label=PRICE.",
            ["0.01"],
        ),
    ] = ()

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.gap is None:
            raise ValueError("a plan needs --gap, the smallest gap that matters, such as 0.02.")
        if not 0 < self.gap < float("inf"):
            raise ValueError(
                f"--gap must be above zero, and is {self.gap:g}. No number of examples finds a gap "
                "of zero; give the size of the smallest that matters, such as 0.02."
            )
        for what, price in self.prices.items():
            if what not in PRICED or (isinstance(price, str) and what != "answer"):
                raise ValueError(
                    f"--cost cannot be {what}={price}. Give a number, or one after example=, run= "
                    "or label=."
                )
            if isinstance(price, float) and not 0 <= price < float("inf"):
                raise ValueError(f"--cost must be zero or more, and is {price:g}.")
        if len(self.prices) < len(self.cost):
            raise ValueError("--cost gives one thing two prices. Keep one.")
        return self

    @property
    def prices(self) -> dict[str, float | str]:
        """By what is paid for. A price that is no number names a column."""
        found: dict[str, float | str] = {}
        for what, _, price in (given.rpartition("=") for given in self.cost):
            found[what or "answer"] = price
            with suppress(ValueError):
                found[what or "answer"] = float(price)
        return found


class Way(Record):
    """One design that would find the gap. Where no number of examples would, they are None."""

    repeats: int
    labelled: float | None  # the share of examples with human labels
    examples: int | None
    examples_low: int | None  # the range for the pilot's own noise
    examples_high: int | None
    cost: float | None


class Pilot(Record):
    noun: str
    systems: int
    pair: list[str]  # one name, if --disagreement stands in for the other
    examples: int
    units: int
    cluster_noun: str | None
    crossed: list[Crossed] = []
    disagreement: float | None  # for single verdicts
    are_runs: bool
    are_fractions: bool
    limits_guessed: bool
    score_unit: str | None


class PlanResults(ResultsOfData):
    kind: Literal["plan"] = "plan"
    aim: Aim
    reading: PilotReading
    settings: ScoreSettings
    pilot: Pilot | None
    threshold: float  # the raw p-value to reach
    prices: dict[str, float]
    like_pilot: Way
    by_repeats: list[Way]
    by_labels: list[Way]
    curve: list[tuple[int, float]]  # examples and power, for `like_pilot`

    @property
    def examples_needed(self) -> int | None:
        """How many would find the gap, with the pilot's repeats and share of labels."""
        return self.like_pilot.examples


@dataclass(frozen=True)
class PlanView(View[PlanResults]):
    @property
    def words(self) -> Mapping[str, object]:
        pilot = self.results.pilot
        return {
            "noun": self.credits.noun or (pilot.noun if pilot else "system"),
            "pilot": pilot,
            "gap": self._gap,
            "error_rate": share(self.results.settings.alpha),
        }

    @property
    def gist(self) -> str:
        needed = self.results.examples_needed
        size = f"about {roughly(needed)} examples" if needed else "more runs"
        return f"A gap of {self._gap} needs {size}"

    @property
    def contents(self) -> Iterable[str]:
        pilot = self.results.pilot
        return [f"It held {count(pilot.examples, 'example')}."] if pilot else []

    @property
    def _gap(self) -> str:
        """With every digit that was given."""
        pilot = self.results.pilot
        scale = Scale.fitting(
            [], percent=not pilot or pilot.are_fractions, unit=pilot.score_unit if pilot else None
        )
        size = f"{(self.results.aim.gap or 0) * scale.factor:,.10f}".rstrip("0").rstrip(".")
        return "1 point" if size == "1" and scale.percent else scale.amount(size)
