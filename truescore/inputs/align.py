"""Align a long table into Verdicts: one row a judge, one column an example."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from truescore.core import rewardbench
from truescore.core.arrays import Floats, Ints
from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice
from truescore.inputs import limits
from truescore.inputs.long_table import LongTable
from truescore.inputs.observations import observe
from truescore.inputs.options import Reading
from truescore.inputs.tables.scores import is_verdict
from truescore.inputs.tables.sheet import Labels
from truescore.inputs.verdicts import Origin, Verdicts


def align(table: LongTable, origin: Origin, reading: Reading) -> Verdicts:
    where = listing(origin.files, 3)
    limits.check_judges(len(table.judge.names), where)
    notes = list(table.notes)
    for role in ("judge", "subset", "example"):
        table = _merge_spellings(table, role, notes)
    if np.isnan(table.score).all():
        raise InputError(f"{where}: every score is blank. Check the column named by --score.")

    column, keys = pd.factorize(_example_keys(table), sort=True)
    shape = len(table.judge.names), len(keys)
    limits.check_scores(shape[0] * shape[1], where)
    subset, example = np.divmod(keys, len(table.example.names))
    examples = tuple(table.example.names[code] for code in example)
    cell = table.judge.codes.astype(np.intp) * shape[1] + column

    score = table.score + 0.0  # so that -0.0 has the digest of 0.0
    rows = np.bincount(cell, minlength=shape[0] * shape[1])
    most_repeats = int(rows.max())
    scored, tie = ~np.isnan(score), score == 0.5
    are_verdicts = bool(is_verdict(score).all())
    tie &= are_verdicts and table.halves_are_ties
    tie_rates = np.bincount(table.judge.codes[tie], minlength=shape[0]) / np.maximum(
        np.bincount(table.judge.codes[scored], minlength=shape[0]), 1
    )

    counts = rows
    if most_repeats > 1:
        order = _order_of_repeats(table, cell)
        order = order[scored[order]]
        counts = np.bincount(cell[order], minlength=len(rows))
        scores = _share(np.bincount(cell[order], score[order], len(rows)), counts, np.nan)
    else:
        scores = np.full(len(rows), np.nan)
        scores[cell] = np.where(scored, score, np.nan)
    blank_repeats = int((rows - counts)[counts > 0].sum()) if most_repeats > 1 else 0
    tie_shares = scored_shares = file_order = None
    if tie.any():
        tie_shares = _share(np.bincount(cell, tie, len(rows)), counts, 0.0).reshape(shape)
    if blank_repeats:
        scored_shares = _share(counts, rows, 0.0).reshape(shape)
    if table.file_order is not None:
        file_order = np.empty(shape[1], dtype=np.intp)
        file_order[column] = table.file_order

    return Verdicts(
        judges=tuple(table.judge.names),
        subsets=tuple(table.subset.names),
        examples=examples,
        subset=subset,
        scores=scores.reshape(shape),
        tie_shares=tie_shares,
        scored_shares=scored_shares,
        tie_rates=tie_rates,
        blank_repeats=blank_repeats,
        most_repeats=most_repeats,
        are_verdicts=are_verdicts,
        column_clusters=_clusters(table, column, shape[1]),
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


def _example_keys(table: LongTable) -> Ints:
    return table.subset.codes.astype(np.intp) * len(table.example.names) + table.example.codes


def _share(amount: Floats | Ints, total: Ints, empty: float) -> Floats:
    return np.asarray(np.divide(amount, total, out=np.full(len(total), empty), where=total > 0))


def _order_of_repeats(table: LongTable, cell: Ints) -> Ints:
    """An order that the input's own does not affect, so that sums round alike."""
    repeat = table.repeat.codes if table.repeat else np.zeros(len(cell), dtype=np.int8)
    order = np.lexsort((repeat, cell))
    twice = (np.diff(cell[order]) == 0) & (np.diff(repeat[order]) == 0)
    if twice.any():
        first, second = (int(row) for row in order[twice.argmax() :][:2])
        raise InputError(
            f"{table.place(second)}: {table.judge[second]!r} has a second score for example "
            f"{table.example[second]!r} of subset {table.subset[second]!r}; the first is at "
            f"{table.place(first)}. Remove one, or name the column that tells them apart with "
            "--repeat (several tries), --subset (ids that restart) or --judge. If a column was "
            "misread, name the right one with --example or --score, or --ignore it."
        )
    return order


def _clusters(table: LongTable, column: Ints, examples: int) -> Ints | None:
    if table.cluster is None:
        return None
    named = table.cluster.where(bool)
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
