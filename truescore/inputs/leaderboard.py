"""Read a leaderboard's scores, with the gold, human labels, metrics and cost that it asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from truescore.core.errors import InputError, OtherKindError, TooLargeError
from truescore.inputs import schema
from truescore.inputs.direction import parse_metric
from truescore.inputs.gold.request import gold_request
from truescore.inputs.history import with_series_hint
from truescore.inputs.long_table import LongTable
from truescore.inputs.options import LeaderboardReading
from truescore.inputs.other_kinds import is_open, kind_of, refuse_numbered_votes
from truescore.inputs.read import read_verdicts
from truescore.inputs.request import COST, JUDGED, LABELS, Request, metric_key, named_role
from truescore.inputs.reviewed import read_list, without_listed
from truescore.inputs.roles import Role
from truescore.inputs.sources import Source, locate
from truescore.inputs.tables.sheet import Labels
from truescore.inputs.tallies import with_counts
from truescore.inputs.verdicts import Verdicts


def read_leaderboard(sources: Sequence[Source], reading: LeaderboardReading) -> Verdicts:
    """Raises OtherKindError for data that makes no leaderboard, but that another kind reads."""
    request = _request(reading)
    if reading.exclude:
        leave_out = partial(without_listed, read_list(reading.exclude, sources))
        request = replace(request, prepare=(leave_out, *request.prepare))
    if not is_open(reading) or any(isinstance(source, Mapping) for source in sources):
        return read_verdicts(sources, reading, request)
    located = locate(sources)
    request = replace(request, prepare=(*request.prepare, with_series_hint))
    where = ", ".join(located.origin.files[:3])
    try:
        verdicts = read_verdicts([located], reading, request)
    except (OtherKindError, TooLargeError):
        raise
    except InputError as error:
        if not (kind := kind_of(located, reading.sheet)):
            raise
        raise schema.other_kind(kind, where, f"It cannot be read as scores: {error}") from None
    refuse_numbered_votes(verdicts, located, reading.sheet)
    return verdicts


def _request(reading: LeaderboardReading) -> Request:
    request = with_counts(gold_request(reading), reading)
    columns, steps = list(request.columns), list(request.prepare)
    if reading.correct_by is not None or reading.rehearse is not None:
        columns.append(_labels_role(reading))
        steps.append(partial(_with_labels, reading))
    if reading.metric or reading.cost:
        metrics = (parse_metric(given)[0] for given in reading.metric)
        columns += [named_role(metric_key(name), "metric", name) for name in metrics]
        columns += [named_role(COST, "cost", reading.cost)] if reading.cost else []
        steps.append(partial(_with_sound_costs, reading))
    return replace(request, columns=tuple(columns), prepare=tuple(steps))


def _labels_role(reading: LeaderboardReading) -> Role:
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
    return named_role(LABELS, "correct_by", reading.correct_by)


def _with_labels(reading: LeaderboardReading, table: LongTable) -> LongTable:
    if len(table.columns.judges) > 1:
        raise InputError(
            "--correct-by needs a label for each system's own answer, and this table has a column "
            "of scores for each system. Give it a row for each system and example; or if those "
            "columns are several judges of one system, choose one with --score."
        )
    labels = table.further[LABELS]
    assert not isinstance(labels, Labels)
    # "The judge" is the one who gave the scores, so what is ranked needs another name.
    noun = "system" if table.noun == "judge" else table.noun
    table = replace(table, noun=noun)
    if reading.rehearse or np.any(np.isnan(labels) & ~np.isnan(table.score)):
        return table
    # Nothing is left to predict, so the labels get the exact methods of any leaderboard.
    names = table.columns.further | {JUDGED: table.score_name or ""}
    return replace(
        table,
        score=labels,
        score_name=names[LABELS],
        parts=table.measures,
        further=table.further | {JUDGED: table.score},
        columns=replace(table.columns, further=names),
    )


def _with_sound_costs(reading: LeaderboardReading, table: LongTable) -> LongTable:
    if len(table.columns.judges) > 1:
        flag = "--cost" if reading.cost else "--metric"
        raise InputError(
            f"{flag} needs a value for each {table.noun} on each example, and this table has a "
            f"column for each {table.noun}. Give it a row for each {table.noun} and example."
        )
    if isinstance(cost := table.further.get(COST), np.ndarray):
        # Leaving out a missing cost would flatter: it is often that of a run that timed out.
        blank = np.flatnonzero(np.isnan(cost) & ~np.isnan(table.score))
        for rows, fault, advice in (
            (np.flatnonzero(cost < 0), "a negative", "A cost is zero or more; correct it"),
            (blank, "a score but no", "Fill it in (0 if it was free), or remove the row"),
        ):
            if len(rows):
                row = int(rows[0])
                more = f", as do {len(rows) - 1:,} more rows" if len(rows) > 1 else ""
                raise InputError(
                    f"{table.place(row)}: {table.judge[row]!r} has {fault} cost in column "
                    f"{reading.cost!r} for example {table.example[row]!r}{more}. {advice}."
                )
    return table
