"""Align a long table into Verdicts: one row a judge, one column an example."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from truescore.core import rewardbench
from truescore.core.arrays import Bools, Floats, Ints
from truescore.core.errors import InputError, listing
from truescore.core.groups import CLUSTER
from truescore.core.notices import Notice, Topic
from truescore.core.privacy import public_name
from truescore.inputs import limits
from truescore.inputs.cells import Cells
from truescore.inputs.contents import Contents
from truescore.inputs.direction import default_direction
from truescore.inputs.groups import Units, find_units
from truescore.inputs.long_table import LongTable
from truescore.inputs.observations import observe
from truescore.inputs.options import CLUSTER_KEYWORDS, Reading
from truescore.inputs.published import stand_ins
from truescore.inputs.questions import check_questions
from truescore.inputs.repeats import Found, find_repeats, gaps_vary
from truescore.inputs.request import OUT_OF
from truescore.inputs.tables.scores import is_verdict
from truescore.inputs.tables.sheet import Labels, blocks, plain_spelling
from truescore.inputs.tallies import find_tallies
from truescore.inputs.verdicts import Origin, Verdicts

_PADDED = re.compile(r"^0*(\d+)(\.0)?$")


def align(table: LongTable, origin: Origin, reading: Reading, *, of_runs: bool = False) -> Verdicts:
    """The judges of a table `of_runs` are not tested in all pairs, so they may be any number."""
    where = listing(origin.files, 3)
    if not of_runs:
        limits.check_judges(len(table.judge.names), where)
    notes, table = list(table.notes), _without_sole_task(table)
    for role in ("judge", "subset", "example"):
        table = _merge_spellings(table, role, notes)
    if np.isnan(table.score).all():
        raise InputError(f"{where}: every score is blank. Check the column named by --score.")

    cells = Cells(table, where)
    if clash := cells.clash():
        raise InputError(clash)
    examples = tuple(table.example.names[code] for code in cells.example)
    are_counts = OUT_OF in table.further
    are_verdicts = are_counts or all(is_verdict(table.score[rows]).all() for rows in cells.blocks)
    tie = 0.5 if are_verdicts and table.halves_are_ties else np.nan  # nothing equals NaN
    scored = _count(table, lambda score: ~np.isnan(score))
    ties = _count(table, lambda score: score == tie)
    average = _averaged if cells.has_repeats else _placed
    averaged = average(table, cells, tie if ties.any() else None)
    notes += check_questions(table, cells)
    notes += _guess_notice(table, len(examples), int(scored.sum()))

    if rows := stand_ins(table, cells):
        text = "The ids are text, which is never published, so examples are named by their rows."
        notes.append(Notice(text, Topic.READING))

    units = _units(table, cells, averaged.scores)
    if units and units.is_evident and not reading.cluster:
        notes.append(units.notice("examples"))
    if units and reading.cluster not in CLUSTER_KEYWORDS:
        notes += units.scope
    clusters = units.codes if units else None
    # A history's own steps show how its runs vary.
    found = (
        Found()
        if of_runs
        else find_repeats(table, cells, tie if ties.any() else None, clusters, reading)
    )
    notes += found.notices

    file_order = None
    if table.file_order is not None:
        file_order = np.empty(len(examples), dtype=np.intp)
        file_order[cells.all % len(examples)] = table.file_order

    direction = default_direction(table.measures, are_verdicts=are_verdicts)
    verdicts = Verdicts(
        judges=tuple(table.judge.names),
        subsets=tuple(table.subset.names),
        examples=rows or examples,
        ids_read=examples,
        subset=cells.subset,
        scores=averaged.scores,
        tie_shares=averaged.tie_shares,
        scored_shares=averaged.scored_shares,
        tie_rates=ties / np.maximum(scored, 1),
        blank_repeats=averaged.blank_repeats,
        most_repeats=1 if averaged.rows is None else int(averaged.rows.max()),
        repeats=averaged.rows,
        score_name=table.score_name and public_name(table.score_name),
        are_verdicts=are_verdicts,
        column_clusters=clusters,
        cluster_by=public_name(units.by) if units else "",
        inner_clusters=units.within if units else None,
        crossed_columns={public_name(by): g for by, g in units.crossed.items()} if units else {},
        code_clusters=rewardbench.code_clusters(
            table.subset.names, cells.subset, examples, file_order
        ),
        clustering="column" if units else "none",
        noun=table.noun,
        origin=replace(
            origin,
            format=table.format,
            notices=tuple(sorted({*origin.notices, *notes})),
            defaults=origin.defaults | _stated_weights(table, cells) | direction,
        ),
        reading=reading,
        observations=observe(table, cells, where, found),
        columns=table.columns,
        measures=table.measures,
        doubt=table.doubt,
        contents=None
        if table.contents is None
        else Contents(table.contents, cells.all, table.score, len(examples)),
    )
    if tallies := find_tallies(table, cells, found.run, reading):
        verdicts = verdicts.with_tallies(tallies)
    if reading.cluster in CLUSTER_KEYWORDS:
        return verdicts.with_clustering(reading.cluster)
    return verdicts


def _without_sole_task(table: LongTable) -> LongTable:
    """Only now, when all sources are joined, is it known whether the task tells subsets apart."""
    if len(table.openings) != 1:
        return table
    opening = f"{min(table.openings)}: "
    return replace(
        table,
        subset=table.subset.renamed([name.removeprefix(opening) for name in table.subset.names]),
        weights={name.removeprefix(opening): weight for name, weight in table.weights.items()},
    )


def _stated_weights(table: LongTable, cells: Cells) -> dict[str, str | dict[str, float]]:
    """A subset that no log weighs counts by its size, which is the unit of the others' weights."""
    if not table.weights:
        return {}
    sizes = np.bincount(cells.subset).tolist()
    weights = {
        s: float(table.weights.get(s, n)) for s, n in zip(table.subset.names, sizes, strict=True)
    }
    return {
        "weights": "macro" if np.allclose(min(weights.values()), max(weights.values())) else weights
    }


def _count(table: LongTable, test: Callable[[Floats], Bools]) -> Ints:
    """How many of each judge's scores pass the test."""
    counts = np.zeros(len(table.judge.names), dtype=np.intp)
    for rows in blocks(len(table.score)):
        counts += np.bincount(table.judge.codes[rows][test(table.score[rows])], None, len(counts))
    return counts


@dataclass(frozen=True)
class _Averaged:
    """The (J, n) fields of Verdicts that depend on repeats."""

    scores: Floats
    tie_shares: Floats | None
    rows: Ints | None
    scored_shares: Floats | None = None
    blank_repeats: int = 0


def _placed(table: LongTable, cells: Cells, tie: float | None) -> _Averaged:
    """No cell has two rows."""
    scores = np.full(cells.shape, np.nan)
    for rows in cells.blocks:
        # One zero and one NaN, so that their signs do not reach the digest.
        score = table.score[rows] + 0.0
        scores.ravel()[cells.of(rows)] = np.where(np.isnan(score), np.nan, score)
    tie_shares = None if tie is None else (scores == tie).astype(float)
    return _Averaged(scores, tie_shares, None if cells.filled.all() else cells.filled.view(np.int8))


def _averaged(table: LongTable, cells: Cells, tie: float | None) -> _Averaged:
    cell, shape = cells.all, cells.shape

    def summed(positions: Ints, values: Floats | Bools | None = None) -> Ints:
        return np.bincount(positions, values, shape[0] * shape[1]).reshape(shape)

    # An order that the input's own does not affect, so that sums round alike.
    order = np.argsort(cast(Labels, table.repeat).codes, kind="stable")
    order = order[~np.isnan(table.score[order])]
    rows, counts = summed(cell), summed(cell[order])
    blank_repeats = int((rows - counts)[counts > 0].sum())
    return _Averaged(
        scores=_share(summed(cell[order], table.score[order]), counts, np.nan),
        tie_shares=None if tie is None else _share(summed(cell, table.score == tie), counts, 0.0),
        rows=rows,
        scored_shares=_share(counts, rows, 0.0) if blank_repeats else None,
        blank_repeats=blank_repeats,
    )


def _share(amount: Floats | Ints, total: Ints, empty: float) -> Floats:
    return np.asarray(np.divide(amount, total, out=np.full(total.shape, empty), where=total > 0))


def _units(table: LongTable, cells: Cells, scores: Floats) -> Units | None:
    declared = None
    if (codes := _clusters(table, cells)) is not None:
        by = table.cluster_by or table.columns.roles.get("cluster", CLUSTER)
        declared = Units(by, np.unique(codes, return_inverse=True)[1], bool(table.cluster_by))
    if not table.shared:
        return declared
    member = cells.all % cells.shape[1]
    return find_units(table.shared, member, cells.subset, declared, partial(gaps_vary, scores))


def _clusters(table: LongTable, cells: Cells) -> Ints | None:
    if table.cluster is None:
        return None
    examples = cells.shape[1]
    column, named = cells.all % examples, table.cluster.where(bool)
    # An example with a blank cluster stands alone.
    clusters = len(table.cluster.names) + np.arange(examples)
    clusters[column[named]] = table.cluster.codes[named]
    if (differs := named & (clusters[column] != table.cluster.codes)).any():
        row = int(differs.argmax())
        raise InputError(
            f"{table.place(row)}: example {table.example[row]!r} is in cluster "
            f"{table.cluster[row]!r} here, and in {table.cluster.names[clusters[column[row]]]!r} "
            "elsewhere. Give each example one cluster."
        )
    return clusters


def merge_spellings(labels: Labels, *, are_ids: bool = False) -> tuple[Labels, list[list[str]]]:
    """Give names that differ only in case or spacing their commonest spelling.

    Ids may also differ as a spreadsheet changes them: `001`, `1` and `1.0`.
    """
    plain = list(map(plain_spelling, labels.names))
    if are_ids:
        plain = [
            _PADDED.sub(r"\1", name) if name[:1] == "0" or name[-2:] == ".0" else name
            for name in plain
        ]
    if len(set(plain)) == len(plain):
        return labels, []
    spellings = defaultdict(list)
    for code, name in enumerate(plain):
        spellings[name].append(code)
    groups = [codes for codes in spellings.values() if len(codes) > 1]
    uses, names = np.bincount(labels.codes), list(labels.names)
    for codes in groups:
        commonest = labels.names[max(codes, key=lambda code: uses[code])]
        for code in codes:
            names[code] = commonest
    return labels.renamed(names), [[labels.names[code] for code in codes] for codes in groups]


def _merge_spellings(table: LongTable, role: str, notes: list[Notice]) -> LongTable:
    """Two spellings are one name, unless that would give something two scores."""
    labels, groups = merge_spellings(getattr(table, role), are_ids=role == "example")
    if not groups:
        return table
    merged = replace(table, **{role: labels})  # type: ignore[arg-type]
    same = _duplicates(merged) == _duplicates(table)
    more = f", and {len(groups) - 1:,} more such sets" if len(groups) > 1 else ""
    notes.append(
        Notice(
            f"Some {role} names differ only in case, spacing or zeros, and were "
            + ("read as one." if same else "kept apart, because each has scores of its own."),
            quoted=f"{listing(groups[0])}{more}",
        )
    )
    return merged if same else table


def _duplicates(table: LongTable) -> int:
    parts = (table.judge, table.subset, table.example, table.repeat)
    frame = pd.DataFrame({at: part.codes for at, part in enumerate(parts) if part})
    return int(frame.duplicated().sum())


def _guess_notice(table: LongTable, examples: int, scores: int) -> list[Notice]:
    """One notice for all the guesses made in reading the tables; none if there was no guess."""
    read, judges = table.columns, table.judge.names
    if not read.guesses:
        return []

    def origin(role: str, otherwise: str) -> str:
        if role not in read.roles:
            return otherwise
        return f"column {read.roles[role]!r}" if read.roles[role] else "the index"

    def count(number: int, noun: str) -> str:
        return f"{number:,} {noun}{'' if number == 1 else 's'}"

    systems = origin("judge", "the column headings" if read.judges else "the tables' names")
    ids = origin("example", "the column headings" if "judge" in read.roles else "the rows")
    taken = (
        f"Read by a guess: {count(len(judges), table.noun)} from {systems} ({listing(judges, 4)}), "
        f"{count(examples, 'example')} from {ids}, and {count(scores, 'score')} from "
        f"{origin('score', 'the cells')}."
    )
    return [Notice(" ".join([taken, *dict.fromkeys(read.guesses)]), Topic.GUESS)]
