"""Align a long table into Verdicts: one row a judge, one column an example."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from truescore.core import rewardbench
from truescore.core.arrays import Bools, Floats, Ints
from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice
from truescore.inputs import limits
from truescore.inputs.guesses import guess_notice
from truescore.inputs.long_table import LongTable
from truescore.inputs.observations import observe
from truescore.inputs.options import Reading
from truescore.inputs.questions import check_questions
from truescore.inputs.tables.scores import is_verdict
from truescore.inputs.tables.sheet import Labels, blocks
from truescore.inputs.verdicts import Origin, Verdicts


def align(table: LongTable, origin: Origin, reading: Reading) -> Verdicts:
    where = listing(origin.files, 3)
    limits.check_judges(len(table.judge.names), where)
    notes = list(table.notes)
    for role in ("judge", "subset", "example"):
        table = _merge_spellings(table, role, notes)
    if np.isnan(table.score).all():
        raise InputError(f"{where}: every score is blank. Check the column named by --score.")

    keys, cell = cells_of(table, where)
    shape = len(table.judge.names), len(keys)
    subset, example = np.divmod(keys, len(table.example.names))
    examples = tuple(table.example.names[code] for code in example)

    are_verdicts = all(is_verdict(table.score[rows]).all() for rows in blocks(len(cell)))
    scored, tie = ~np.isnan(table.score), table.score == 0.5
    tie &= are_verdicts and table.halves_are_ties
    tie_rates = _count(table.judge, tie) / np.maximum(_count(table.judge, scored), 1)
    filled = _filled(cell, shape)
    if np.count_nonzero(filled) == len(cell):
        averaged = _placed(table.score, tie, cell, filled)
    else:
        averaged = _averaged(table, tie, cell, shape)
    notes += check_questions(table, cell, shape[1])
    notes += guess_notice(table, shape[1], int(np.count_nonzero(scored)))

    file_order = None
    if table.file_order is not None:
        file_order = np.empty(shape[1], dtype=np.intp)
        file_order[cell % shape[1]] = table.file_order

    return Verdicts(
        judges=tuple(table.judge.names),
        subsets=tuple(table.subset.names),
        examples=examples,
        subset=subset,
        scores=averaged.scores,
        tie_shares=averaged.tie_shares,
        scored_shares=averaged.scored_shares,
        tie_rates=tie_rates,
        blank_repeats=averaged.blank_repeats,
        most_repeats=1 if averaged.rows is None else int(averaged.rows.max()),
        repeats=averaged.rows,
        score_name=table.score_name,
        are_verdicts=are_verdicts,
        column_clusters=_clusters(table, cell, shape[1]),
        code_clusters=rewardbench.code_clusters(table.subset.names, subset, examples, file_order),
        clustering="column" if table.cluster else "none",
        noun=table.noun,
        origin=replace(
            origin, format=table.format, notices=tuple(sorted({*origin.notices, *notes}))
        ),
        reading=reading,
        observations=observe(table, cell, shape, where),
        columns=table.columns,
    )


def cells_of(table: LongTable, where: str) -> tuple[Ints, Ints]:
    """The sorted keys of the examples, and each row's cell in the judges-by-examples table."""

    def keys_of(rows: slice) -> Ints:
        subset = table.subset.codes[rows].astype(np.intp)
        return subset * len(table.example.names) + table.example.codes[rows]

    parts = list(blocks(len(table.score)))
    keys = pd.Index(np.unique(np.concatenate([pd.unique(keys_of(rows)) for rows in parts])))
    limits.check_scores(len(table.judge.names) * len(keys), where)
    cell = np.empty(len(table.score), dtype=np.int32)  # which holds the limit
    for rows in parts:
        column = keys.get_indexer(pd.Index(keys_of(rows)))
        cell[rows] = table.judge.codes[rows].astype(np.intp) * len(keys) + column
    return keys.to_numpy(), cast(Ints, cell)


def _count(labels: Labels, chosen: Bools) -> Ints:
    """How many of the chosen rows have each name."""
    counts = np.zeros(len(labels.names), dtype=np.intp)
    for rows in blocks(len(chosen)):
        counts += np.bincount(labels.codes[rows][chosen[rows]], minlength=len(counts))
    return counts


def _filled(cell: Ints, shape: tuple[int, int]) -> Bools:
    filled = np.zeros(shape, dtype=bool)
    filled.ravel()[cell] = True
    return filled


@dataclass(frozen=True)
class _Averaged:
    """The (J, n) fields of Verdicts that depend on repeats."""

    scores: Floats
    tie_shares: Floats | None
    rows: Ints | None
    scored_shares: Floats | None = None
    blank_repeats: int = 0


def _placed(score: Floats, tie: Bools, cell: Ints, filled: Bools) -> _Averaged:
    """No cell has two rows."""
    scores = np.full(filled.shape, np.nan)
    for rows in blocks(len(cell)):
        # One zero and one NaN, so that their signs do not reach the digest.
        scores.ravel()[cell[rows]] = np.where(np.isnan(score[rows]), np.nan, score[rows] + 0.0)
    tie_shares = None
    if tie.any():
        tie_shares = np.zeros(filled.shape)
        tie_shares.ravel()[cell[tie]] = 1
    return _Averaged(scores, tie_shares, None if filled.all() else filled.view(np.int8))


def _averaged(table: LongTable, tie: Bools, cell: Ints, shape: tuple[int, int]) -> _Averaged:
    def summed(cells: Ints, values: Floats | Bools | None = None) -> Ints:
        return np.bincount(cells, values, shape[0] * shape[1])

    order = _order_of_repeats(table, cell)
    order = order[~np.isnan(table.score[order])]
    rows, counts = summed(cell), summed(cell[order])
    blank_repeats = int((rows - counts)[counts > 0].sum())
    return _Averaged(
        scores=_share(summed(cell[order], table.score[order]), counts, np.nan).reshape(shape),
        tie_shares=_share(summed(cell, tie), counts, 0.0).reshape(shape) if tie.any() else None,
        rows=rows.reshape(shape),
        scored_shares=_share(counts, rows, 0.0).reshape(shape) if blank_repeats else None,
        blank_repeats=blank_repeats,
    )


def _share(amount: Floats | Ints, total: Ints, empty: float) -> Floats:
    return np.asarray(np.divide(amount, total, out=np.full(len(total), empty), where=total > 0))


def _order_of_repeats(table: LongTable, cell: Ints) -> Ints:
    """An order that the input's own does not affect, so that sums round alike."""
    repeat = table.repeat.codes if table.repeat else np.zeros(len(cell), dtype=np.int8)
    order = np.lexsort((repeat, cell))
    twice = (np.diff(cell[order]) == 0) & (np.diff(repeat[order]) == 0)
    if twice.any():
        first, second = (int(row) for row in order[twice.argmax() :][:2])
        raise InputError(second_score(table, first, second))
    return order


def second_score(table: LongTable, first: int, second: int) -> str:
    """The message for two rows that nothing tells apart."""
    return (
        f"{table.place(second)}: {table.judge[second]!r} has a second score for example "
        f"{table.example[second]!r} of subset {table.subset[second]!r}; the first is at "
        f"{table.place(first)}. Remove one, or name the column that tells them apart with "
        "--repeat (several tries), --subset (ids that restart) or --judge. If a column was "
        "misread, name the right one with --example or --score, or --ignore it."
    )


def clashing_rows(table: LongTable, where: str) -> tuple[int, int] | None:
    """Two rows of one judge, example and repeat, if there are any."""
    keys, cell = cells_of(table, where)
    if np.count_nonzero(_filled(cell, (len(table.judge.names), len(keys)))) == len(cell):
        return None
    if table.repeat:
        cell = cell.astype(np.intp) * len(table.repeat.names) + table.repeat.codes
    again = pd.Index(cell).duplicated()
    second = int(again.argmax())
    return (int(np.argmax(cell == cell[second])), second) if again.any() else None


def _clusters(table: LongTable, cell: Ints, examples: int) -> Ints | None:
    if table.cluster is None:
        return None
    column, named = cell % examples, table.cluster.where(bool)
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


def merge_spellings(labels: Labels) -> tuple[Labels, list[list[str]]]:
    """Give names that differ only in case or spacing their commonest spelling."""
    spellings = defaultdict(list)
    for code, name in enumerate(labels.names):
        spellings["".join(name.casefold().split())].append(code)
    groups = [codes for codes in spellings.values() if len(codes) > 1]
    if not groups:
        return labels, []
    uses, names = np.bincount(labels.codes), list(labels.names)
    for codes in groups:
        commonest = labels.names[max(codes, key=lambda code: uses[code])]
        for code in codes:
            names[code] = commonest
    return labels.renamed(names), [[labels.names[code] for code in codes] for codes in groups]


def _merge_spellings(table: LongTable, role: str, notes: list[Notice]) -> LongTable:
    """Two spellings are one name, unless that would give something two scores."""
    labels, groups = merge_spellings(getattr(table, role))
    if not groups:
        return table
    merged = replace(table, **{role: labels})  # type: ignore[arg-type]
    same = _duplicates(merged) == _duplicates(table)
    more = f" (and {len(groups) - 1:,} more such sets)" if len(groups) > 1 else ""
    notes.append(
        Notice(
            f"The {role} names {listing(groups[0])}{more} differ only in case or spacing, and were "
            + ("read as one." if same else "kept apart, because each has scores of its own.")
        )
    )
    return merged if same else table


def _duplicates(table: LongTable) -> int:
    parts = (table.judge, table.subset, table.example, table.repeat)
    frame = pd.DataFrame({at: part.codes for at, part in enumerate(parts) if part})
    return int(frame.duplicated().sum())
