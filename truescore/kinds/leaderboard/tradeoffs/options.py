"""The options of further metrics and cost."""

from typing import Annotated

from pydantic import field_validator

from truescore.core.options import Option, Options
from truescore.core.units import declared_units


def parse_metric(given: str) -> tuple[str, bool]:
    """The column, and whether lower is better. Any other colon is part of the column's name."""
    column, _, direction = given.rpartition(":")
    if column and direction in ("lower", "higher"):
        return column, direction == "lower"
    return given, False


class TradeoffReading(Options):
    """Joins the leaderboard's options for reading."""

    metric: Annotated[
        tuple[str, ...],
        Option("COLUMN", "A further metric to rank by; COLUMN:lower if lower is better."),
    ] = ()
    cost: Annotated[
        str | None, Option("COLUMN", "What each answer cost, to weigh against the score.")
    ] = None

    @field_validator("metric")
    @classmethod
    def _each_once(cls, metrics: tuple[str, ...]) -> tuple[str, ...]:
        columns = [parse_metric(given)[0] for given in metrics]
        if twice := [column for column in columns if columns.count(column) > 1]:
            raise ValueError(f"metric names {twice[0]!r} twice. Keep one.")
        return metrics


class TradeoffSettings(Options):
    """Joins the leaderboard's settings."""

    unit: Annotated[
        tuple[str, ...],
        Option("COLUMN=TEXT", "A column's unit, as in 'cost=$' or latency=ms.", ["cost=$"]),
    ] = ()

    @field_validator("unit")
    @classmethod
    def _well_formed(cls, units: tuple[str, ...]) -> tuple[str, ...]:
        declared_units(units)
        return units
