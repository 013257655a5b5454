"""Ask the readers for the column of labels."""

from dataclasses import replace
from functools import partial

import numpy as np

from truescore.core.errors import InputError
from truescore.inputs.long_table import LongTable
from truescore.inputs.request import Request, Wanted
from truescore.inputs.tables.scores import is_score, parse_labels
from truescore.inputs.tables.sheet import Labels
from truescore.kinds.leaderboard.options import LeaderboardReading

LABELS = "labels"
JUDGED = "judged"  # holds the judge's scores once the labels have taken their place


def labels_request(reading: LeaderboardReading) -> Request:
    if reading.correct_by is None:
        raise InputError("--rehearse needs --correct-by. Name the column of human labels.")
    if reading.gold:
        raise InputError(
            "--correct-by cannot go with --gold. Use --gold to rank judges by their agreement "
            "with the labels, or --correct-by to rank the systems that one judge scored."
        )
    if reading.correct_by == reading.score:
        raise InputError(
            f"--correct-by and --score both name {reading.score!r}. Give --score the judge's "
            "column, and --correct-by that of the human labels."
        )
    wanted = Wanted(LABELS, "correct-by", reading.correct_by)
    return Request((wanted,), prepare=partial(_with_labels, reading))


def _with_labels(reading: LeaderboardReading, table: LongTable) -> LongTable:
    if len(table.columns.judges) > 1:
        raise InputError(
            "--correct-by needs a label for each system's own answer, and this table has a column "
            "of scores for each system. Give it a row for each system and example; or if those "
            "columns are several judges of one system, choose one with --score."
        )
    labels = table.further[LABELS]
    assert not isinstance(labels, Labels)
    codes = parse_labels(Labels.of([code for code in reading.no_score if is_score(code)]))
    labels = np.where(np.isin(labels, codes), np.nan, labels)
    # "The judge" is the one who gave the scores, so what is ranked needs another name.
    noun = "system" if table.noun == "judge" else table.noun
    table = replace(table, noun=noun, further=table.further | {LABELS: labels})
    if reading.rehearse or np.any(np.isnan(labels) & ~np.isnan(table.score)):
        return table
    # Nothing is left to predict, so the labels get the exact methods of any leaderboard.
    names = table.columns.further | {JUDGED: table.score_name or ""}
    return replace(
        table,
        score=labels,
        score_name=names[LABELS],
        further=table.further | {JUDGED: table.score},
        columns=replace(table.columns, further=names),
    )
