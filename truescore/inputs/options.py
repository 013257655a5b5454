"""The options that say how to read each kind of input."""

from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    field_validator,
    model_validator,
)

from truescore.core.errors import InputError
from truescore.core.options import Option, Options
from truescore.core.privacy import public_name
from truescore.inputs.direction import parse_metric

Weighting = Literal["pooled", "macro", "rewardbench"]
# An option that names systems is published too, and is matched against their public names.
AS_PUBLISHED = AfterValidator(lambda names: names and tuple(map(public_name, names)))
WEIGHTINGS: tuple[str, ...] = get_args(Weighting)
CLUSTER_KEYWORDS = ("rewardbench", "none")
SheetName = Annotated[str | None, Option("NAME", "The sheet of a workbook to read.")]
Ignore = Annotated[tuple[str, ...], Option("COLUMN", "Leave these columns out.")]
NoScore = Annotated[
    tuple[str, ...],
    Option("CODE", "Stands for no value: -1, or in one column, status=error; or 'none'."),
]
SameScale = Annotated[
    bool, Option("", "All scores are of one metric on one scale, though they look otherwise.")
]


class FileName(str):
    """Results store a file's name, and never its folder. Reading needs its `path`."""

    path: Path


def _file_name(given: Any, folder: Path = Path()) -> FileName | None:
    if given is None or isinstance(given, FileName):
        return given
    if not isinstance(given, str | Path):
        raise InputError(f"exclude cannot be {given!r}. Give the path of a file of ids.")
    name = FileName(Path(given).name)
    name.path = folder / Path(given).expanduser()
    return name


ExcludedExamples = Annotated[
    str | None,
    PlainValidator(lambda given: _file_name(given)),
    PlainSerializer(lambda name: name and str(name)),
    Option("FILE", "A list of flawed examples to leave out.", "flawed.csv", resolve=_file_name),
]


class Reading(Options):
    """Which columns and files to read. Usual names need no setting."""

    judge: Annotated[str | None, Option("COLUMN", "Names the judge.")] = None
    example: Annotated[str | None, Option("COLUMN", "The example's id.")] = None
    subset: Annotated[
        str | None, Option("COLUMN", "The example's subset, or 'none'; for a log, a metadata key.")
    ] = None
    score: Annotated[str | None, Option("COLUMN", "The score; for a harness, METRIC[,FILTER].")] = (
        None
    )
    cluster: Annotated[
        str | None, Option("COLUMN", "Groups related examples; or 'rewardbench', 'none'.")
    ] = None
    repeat: Annotated[str | None, Option("COLUMN", "Tells several tries at one example apart.")] = (
        None
    )
    run: Annotated[
        str | None,
        Option("COLUMN", "A repeat that all examples share, such as a seed; 'log'; or 'none'."),
    ] = None
    pass_label: Annotated[
        str | None, Option("LABEL", "Of a table's two labels, the one that scores 1.", "pos")
    ] = None
    include: Annotated[
        tuple[str, ...], Option("NAME", "Read only these judges."), AS_PUBLISHED
    ] = ()
    ignore: Ignore = ()
    no_score: NoScore = ()
    same_scale: SameScale = False
    sheet: SheetName = None

    @property
    def cluster_column(self) -> str | None:
        return None if self.cluster in CLUSTER_KEYWORDS else self.cluster

    @property
    def keeps_text(self) -> bool:
        return False


class RunReading(Reading):
    """Which columns and files to read, on both sides. Usual names need no setting."""

    gold: Annotated[
        str | None,
        Option("COLUMN", "The right answer, against which raw verdicts are scored.", "gold"),
    ] = None
    verdicts_name: Annotated[
        Literal["position", "answer"] | None,
        Option("WHAT", "With --gold: what A means in a swapped row's verdict.", "position"),
    ] = None
    pass_at: Annotated[
        Annotated[int, Field(ge=1)] | None,
        Option("K", "Score by pass@K: the chance that any of K samples is right.", 5),
    ] = None
    pass_all: Annotated[
        Annotated[int, Field(ge=1)] | None,
        Option("K", "Score by pass^K: the chance that all of K samples are right.", 4),
    ] = None
    out_of: Annotated[
        str | None, Option("COLUMN", "Read the score as a count, out of this many samples.", "n")
    ] = None

    @model_validator(mode="after")
    def _counts_passes_one_way(self) -> Self:
        if self.pass_at and self.pass_all:
            raise ValueError("--pass-at cannot go with --pass-all. Keep one; both are drawn.")
        for own in ("pass_at", "pass_all", "out_of"):
            for other in ("gold", "correct_by"):
                if getattr(self, own) and getattr(self, other, None):
                    flags = f"--{own} cannot go with --{other}".replace("_", "-")
                    raise ValueError(f"{flags}. It needs samples that are graded already.")
        return self

    @property
    def passes(self) -> tuple[Literal["pass-at", "pass-all"], int] | None:
        if self.pass_all:
            return "pass-all", self.pass_all
        return ("pass-at", self.pass_at) if self.pass_at else None

    @property
    def pass_name(self) -> str:
        if self.pass_all:
            return f"pass^{self.pass_all}"
        return f"pass@{self.pass_at}" if self.pass_at else ""


class TextReading(Reading):
    show_text: Annotated[
        bool,
        Option(
            "", "Put the listed examples' inputs, outputs and grades on the page.", is_private=True
        ),
    ] = False

    @property
    def keeps_text(self) -> bool:
        return self.show_text


class PairReading(TextReading, RunReading):
    """Which columns and files to read, on both sides. Usual names need no setting."""


class LeaderboardReading(RunReading):
    """Which columns and files to read. Usual names need no setting."""

    correct_by: Annotated[
        str | None,
        Option("COLUMN", "Human labels on a random few examples, to correct the scores.", "human"),
    ] = None
    rehearse: Annotated[
        Annotated[int, Field(ge=2)] | None,
        Option("K", "With --correct-by: use every K-th example's label, and check against all.", 3),
    ] = None
    metric: Annotated[
        tuple[str, ...],
        Option(
            "COLUMN",
            "A further metric to rank by; COLUMN:lower or COLUMN:higher says which is better.",
        ),
    ] = ()
    cost: Annotated[
        str | None, Option("COLUMN", "What each answer cost, to weigh against the score.")
    ] = None
    exclude: ExcludedExamples = None
    sample_size: Annotated[
        str | None,
        BeforeValidator(lambda given: str(given) if isinstance(given, Integral) else given),
        Option("N|COLUMN", "Read one published score a system, each from this many examples.", 500),
    ] = None

    @field_validator("metric")
    @classmethod
    def _each_once(cls, metrics: tuple[str, ...]) -> tuple[str, ...]:
        columns = [parse_metric(given)[0] for given in metrics]
        if twice := [column for column in columns if columns.count(column) > 1]:
            raise ValueError(f"metric names {twice[0]!r} twice. Keep one.")
        return metrics


class ExampleReading(Reading):
    """Which columns and files to read. Usual names need no setting."""

    answer: Annotated[
        str | None, Option("COLUMN", "What each system answered, such as a letter.", "answer")
    ] = None
    exclude: ExcludedExamples = None


class PilotReading(Reading):
    """Which columns and files of the pilot to read. Usual names need no setting."""

    correct_by: Annotated[
        str | None, Option("COLUMN", "Human labels on a random few of its examples.", "human")
    ] = None


class HistoryReading(TextReading):
    """Which columns and files to read. Usual names need no setting."""

    step: Annotated[
        str | None, Option("COLUMN", "Orders the runs: a number, date or version; or 'day'.")
    ] = None


class BattleReading(Options):
    """Which columns to read. Usual names need no setting."""

    model_a: Annotated[str | None, Option("COLUMN", "The model shown first.")] = None
    model_b: Annotated[str | None, Option("COLUMN", "The model shown second.")] = None
    winner: Annotated[
        str | None, Option("COLUMN", "The side or the model that won; or share_a.")
    ] = None
    category: Annotated[str | None, Option("COLUMN", "The vote's category, or 'none'.")] = None
    cluster: Annotated[
        str | None, Option("COLUMN", "Groups related votes, such as one prompt's; or 'none'.")
    ] = None
    length_a: Annotated[str | None, Option("COLUMN", "The length of the first answer.")] = None
    length_b: Annotated[str | None, Option("COLUMN", "The length of the second answer.")] = None
    count: Annotated[str | None, Option("COLUMN", "How many votes each row stands for.")] = None
    voter: Annotated[
        tuple[str, ...], Option("NAME", "Count only these voters' votes.", ["human"]), AS_PUBLISHED
    ] = ()
    ignore: Ignore = ()
    no_score: NoScore = ()
    control: Annotated[
        tuple[str, ...],
        Option("NAMES", "Rate with these held equal, from columns NAME_a and NAME_b.", ["length"]),
    ] = ()
    sheet: SheetName = None

    @field_validator("control")
    @classmethod
    def _each_by_itself(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        names = [name.strip() for each in given for name in each.split(",")]
        if "" in names or len(set(names)) < len(names):
            raise ValueError("control has a blank or repeated name. Write it as length,lists.")
        return tuple(names)


class CandidateReading(Options):
    """Which columns to read. Usual names need no setting."""

    prompt: Annotated[str | None, Option("COLUMN", "The prompt's id.")] = None
    candidate: Annotated[str | None, Option("COLUMN", "The candidate's id.")] = None
    judges: Annotated[str, Option("GLOB", "The judges' columns.")] = "judge_*"
    anchor: Annotated[
        tuple[str, ...],
        Field(max_length=2),
        Option("COLUMN", "One or two measures of quality, or 'none'. Default: anchor_*."),
    ] = ()
    ignore: Ignore = ()
    no_score: NoScore = ()
    same_scale: SameScale = False
    sheet: SheetName = None
