"""The tables that only a leaderboard of battles has."""

from dataclasses import replace
from functools import partial
from typing import Any

from truescore.kinds.battles.results import CalibrationBin, Unrated
from truescore.kinds.battles.view import BattleView
from truescore.kinds.leaderboard.tables import standings
from truescore.render.labels import labels_in
from truescore.render.numbers import percent, whole
from truescore.render.tables.model import Table, fields_of, numbers, text

_share = partial(percent, digits=1)


def battle_tables(view: BattleView) -> dict[str, Table]:
    results = view.results
    tables = {
        "leaderboard": _with_votes(standings(view), [row.n for row in results.leaderboard]),
        "meetings": _meetings(view),
        "calibration": _calibration(results.calibration),
    }
    return tables | ({"unrated": _unrated(view)} if results.unrated else {})


def _with_votes(table: Table, votes: list[int]) -> Table:
    return replace(table, columns=[*table.columns, numbers("Votes", votes[: len(table)], whole)])


def _meetings(view: BattleView) -> Table:
    """The CSV has every pair; the others only those that depart from the prediction."""
    meetings, pairs = view.results.meetings, view.results.pairs
    misfits = set(meetings.misfits)
    data: dict[str, list[Any]] = {
        "a": list(map(view.judge, pairs.a)),
        "b": list(map(view.judge, pairs.b)),
        **{key: getattr(meetings, key) for key in ("votes", "ties", "observed", "predicted")},
        "misfit": [at in misfits for at in range(len(pairs.a))],
    }
    shown = {key: [column[at] for at in meetings.misfits] for key, column in data.items()}
    columns = [
        text("A", shown["a"]),
        text("B", shown["b"]),
        numbers("Observed", shown["observed"], _share, "A’s share"),
        numbers("Predicted", shown["predicted"], _share, "A’s share"),
        numbers("Votes", shown["votes"], whole),
    ]
    return Table(data, columns)


def _calibration(bins: list[CalibrationBin]) -> Table:
    data = fields_of(bins, *CalibrationBin.model_fields)
    columns = [
        text(
            "Favourite’s chance", (f"{percent(each.low)} to {percent(each.high)}" for each in bins)
        ),
        numbers("Predicted", data["predicted"], _share),
        numbers("Observed", data["observed"], _share),
        numbers("Votes", data["votes"], whole),
    ]
    return Table(data, columns)


def _unrated(view: BattleView) -> Table:
    rows, words = view.results.unrated, labels_in("battles")["unrated"]

    def bound(row: Unrated) -> str:
        phrase: str = words["no_bound" if row.bound is None else f"{row.case}_bound"]
        return phrase.format(view.scale.number(row.bound))

    data = fields_of(rows, *Unrated.model_fields)
    columns = [
        text("Model", data["model"]),
        text("Rating", map(bound, rows)),
        text("Against rated models", (words[row.case] for row in rows)),
        numbers("Votes", data["votes"], whole),
    ]
    return Table(data, columns)
