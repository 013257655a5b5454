"""The options and the results of a history."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from truescore.core.options import Option, Options
from truescore.core.results import FloatOrNone, Record, ResultsOfData
from truescore.core.units import declared_units
from truescore.inputs.options import HistoryReading
from truescore.ranking.options import (
    AlphaOption,
    HigherIsBetter,
    LowerIsBetter,
    ScoreRange,
    ScoreUnit,
    Weights,
    check_scale,
)


class HistorySettings(Options):
    """How runs are scored, and what fails the gate."""

    fail_on: Annotated[
        Literal["never", "worse"],
        Option("WHEN", "With 'worse', exit 1 if the last run lies in a drop, or is an outage."),
    ] = "never"
    since: Annotated[
        str | None,
        BeforeValidator(lambda step: step if step is None else str(step)),  # TOML has dates
        Option("STEP", "Accept the changes up to this step.", "2026-01-31"),
    ] = None
    outages: Annotated[
        Literal["skip", "keep"],
        Option("HOW", "Set aside the runs that failed everything or were cut short, or use them."),
    ] = "skip"
    weights: Weights = "pooled"
    alpha: AlphaOption = 0.05
    lower_is_better: LowerIsBetter = False
    higher_is_better: HigherIsBetter = False
    range: ScoreRange = None
    unit: ScoreUnit = ()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        declared_units(self.unit)
        check_scale(self.lower_is_better, self.higher_is_better, self.range)
        return self

    @property
    def direction(self) -> int:
        """Times a gap, this gives the gain."""
        return -1 if self.lower_is_better else 1


class System(Record):
    """One system's runs, by column, in order."""

    judge: str
    step: list[str]
    score: list[FloatOrNone]  # on the run's own examples
    low: list[FloatOrNone]
    high: list[FloatOrNone]
    n: list[int]
    outage: list[bool]
    # These two are None in an outage.
    adjusted: list[FloatOrNone]  # the score, had the run held the usual examples
    fitted: list[FloatOrNone]  # the level or trend of its stretch; None if there are too few runs
    spread: FloatOrNone  # the standard deviation of runs around that; None likewise
    examples: int
    is_ragged: bool  # its runs do not all hold the same examples

    @property
    def working_runs(self) -> int:
        return self.outage.count(False)


class Change(Record):
    judge: str
    step: str  # the first run after a step, or the first that a trend moves
    earliest: str  # the range in which `step` may lie; for a trend, the runs that it moves
    latest: str
    before: float
    after: float
    gap: float
    p_adjusted: float
    shape: Literal["step", "trend"]
    worse: bool


class Failure(Record):
    """Why a system's last run is not sound. It fails the gate under `--fail-on worse`."""

    judge: str
    cause: Literal["drop", "unrecovered", "outage"]
    step: str  # at which the drop or the outage began
    accepted_by: str  # the value of --since that would accept it


class Data(Record):
    noun: str
    step_kind: Literal["number", "date", "version"]
    step_name: str  # the column of steps, if there was one
    are_verdicts: bool
    are_fractions: bool
    score_unit: str | None
    unit: str  # what is shuffled as one: an example, or a cluster by its own noun
    most_repeats: int


class HistoryResults(ResultsOfData):
    kind: Literal["history"] = "history"
    reading: HistoryReading
    settings: HistorySettings
    steps: dict[str, float]  # in order, each with its place on an axis; a date's is in days
    systems: list[System]  # those with the most working runs first
    changes: list[Change]  # by system, and then in order
    failures: list[Failure]
    data: Data

    @property
    def passed(self) -> bool:
        """Whether the command exits 0."""
        return self.settings.fail_on == "never" or not self.failures

    def changes_of(self, system: System) -> list[Change]:
        return [change for change in self.changes if change.judge == system.judge]
