"""The tables of a correction."""

from dataclasses import replace
from typing import Any

from truescore.kinds.leaderboard.correction.results import CorrectionResults, Favours, Rehearsal
from truescore.kinds.leaderboard.shown import shown_judges
from truescore.kinds.leaderboard.view import View
from truescore.render.numbers import whole
from truescore.render.tables.model import Column, Table, fields_of, numbers, ranges, text

_MOST_PAIRS_SHOWN = 200


def correction_tables(view: View, found: CorrectionResults) -> dict[str, Table]:
    tables = {"correction": _correction(view, found)}
    if found.favours.a:
        tables["favoured"] = _favoured(view, found.favours)
    if found.rehearsal:
        tables["rehearsal"] = _rehearsal(view, found, found.rehearsal)
    return tables


def _of_systems(view: View, data: dict[str, list[object]], columns: list[Column]) -> Table:
    board = view.results.leaderboard
    names = [row.judge for row in board]
    table = Table(
        {"judge": names, **data},
        [text(view.terms.noun.capitalize(), names), *columns],
        [row.rank for row in board],
    )
    return table.only(range(shown_judges(view.results)))


def _correction(view: View, found: CorrectionResults) -> Table:
    scale, rows = view.scale, found.systems
    data = {
        **fields_of(rows, "uncorrected"),
        "corrected": [row.score for row in view.results.leaderboard],
        **fields_of(rows, "bias", "bias_low", "bias_high", "labelled", "labels_worth"),
    }
    bias = numbers(f"Bias{scale.gap_unit}", data["bias"], scale.gap)
    after = "Labels" if found.is_complete else "Corrected"
    columns = [
        numbers(f"Judge alone{scale.score_unit}", data["uncorrected"], scale.number),
        numbers("Its rank", [row.uncorrected_rank for row in rows], whole),
        numbers(after + scale.score_unit, data["corrected"], scale.number),
        replace(bias, marks=["strong" if row.is_biased else "" for row in rows]),
        ranges("Interval", data["bias_low"], data["bias_high"], scale.gap_interval),
    ]
    if not found.is_complete:
        columns.append(numbers("Labels", data["labelled"], whole))
        columns.append(numbers("Worth", data["labels_worth"], whole))
    return _of_systems(view, data, columns)


def _favoured(view: View, found: Favours) -> Table:
    scale = view.scale
    names = {"favoured": list(map(view.judge, found.a)), "over": list(map(view.judge, found.b))}
    values = found.model_dump(include={"difference", "low", "high", "p", "p_adjusted"})
    columns = [
        text("Favoured", names["favoured"]),
        text("Over", names["over"]),
        numbers(f"Difference in bias{scale.gap_unit}", found.difference, scale.gap),
        ranges("Interval", found.low, found.high, scale.gap_interval),
        numbers("Adjusted p", found.p_adjusted, scale.p),
    ]
    return Table(names | values, columns).only(range(min(len(found.a), _MOST_PAIRS_SHOWN)))


def _rehearsal(view: View, found: CorrectionResults, rehearsal: Rehearsal) -> Table:
    scale, board = view.scale, view.results.leaderboard
    data: dict[str, list[Any]] = {
        "all_labels": list(rehearsal.scores),
        "all_labels_rank": list(rehearsal.ranks),
        "corrected": [row.score for row in board],
        **fields_of(board, "low", "high"),
        "kept_labels": list(rehearsal.kept_alone),
        **fields_of(found.systems, "uncorrected"),
    }
    unit = scale.score_unit
    columns = [
        numbers(f"Corrected{unit}", data["corrected"], scale.number),
        ranges("Interval", data["low"], data["high"], scale.interval),
        numbers(f"All labels{unit}", data["all_labels"], scale.number),
        numbers("Their rank", data["all_labels_rank"], whole),
        numbers(f"Kept labels alone{unit}", data["kept_labels"], scale.number),
        numbers(f"Judge alone{unit}", data["uncorrected"], scale.number),
    ]
    return _of_systems(view, data, columns)
