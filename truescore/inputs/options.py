"""The options that say how to read scores, and what screening needs of a kind's settings."""

from collections.abc import Mapping
from typing import Annotated, Literal, Protocol, get_args

from truescore.core.options import Option, Options

Weighting = Literal["pooled", "macro", "rewardbench"]
WEIGHTINGS: tuple[str, ...] = get_args(Weighting)
SheetName = Annotated[str | None, Option("NAME", "The sheet of a workbook to read.")]


class Reading(Options):
    """Which columns and files to read. Usual names need no setting."""

    judge: Annotated[str | None, Option("COLUMN", "Names the judge.")] = None
    example: Annotated[str | None, Option("COLUMN", "The example's id.")] = None
    subset: Annotated[str | None, Option("COLUMN", "The example's subset, or 'none'.")] = None
    score: Annotated[str | None, Option("COLUMN", "The score; for a harness, METRIC[,FILTER].")] = (
        None
    )
    cluster: Annotated[
        str | None, Option("COLUMN", "Groups related examples; or 'rewardbench', 'none'.")
    ] = None
    repeat: Annotated[str | None, Option("COLUMN", "Tells several tries at one example apart.")] = (
        None
    )
    include: Annotated[tuple[str, ...], Option("NAME", "Read only these judges.")] = ()
    ignore: Annotated[tuple[str, ...], Option("COLUMN", "Leave these columns out.")] = ()
    no_score: Annotated[
        tuple[str, ...], Option("CODE", "Stands for no score, such as -1; or 'none'.")
    ] = ()
    sheet: SheetName = None


class Policies(Protocol):
    """The settings that decide which scores are used."""

    @property
    def weights(self) -> str | Mapping[str, float]: ...
    @property
    def missing(self) -> str: ...
    @property
    def ties(self) -> str: ...
    @property
    def max_tie_rate(self) -> float: ...
    @property
    def min_coverage(self) -> float: ...
    @property
    def lower_is_better(self) -> bool: ...
