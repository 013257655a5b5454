"""Keep each repeat's scores, and tell runs, which all examples share, from mere samples."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from truescore.core.arrays import Floats, Ints
from truescore.core.errors import InputError
from truescore.core.notices import Notice, Topic
from truescore.core.privacy import public_name
from truescore.inputs.cells import Cells
from truescore.inputs.long_table import LongTable
from truescore.inputs.options import Reading
from truescore.inputs.tables.sheet import Labels
from truescore.stats.design import Design, make_design
from truescore.stats.runs import differ_beyond_chance, measure_spread

_MOST_PADDING = 8  # cells for each row, beyond which samples are too ragged to be worth keeping


@dataclass(frozen=True)
class Repeats:
    """Arrays are (J, n, R), and NaN where there is no score. Each judge numbers its own runs."""

    name: str  # of the column
    are_runs: bool  # else samples, whose numbers mean nothing from one example to the next
    scores: Floats
    tie_shares: Floats | None
    scored_shares: Floats | None  # if some rows are blank; NaN where there is no row
    numbers: dict[str, Floats]  # the further columns, for runs

    def take(self, cells: tuple[Ints, ...]) -> "Repeats":
        return replace(
            self,
            scores=self.scores[cells],
            tie_shares=None if self.tie_shares is None else self.tie_shares[cells],
            scored_shares=None if self.scored_shares is None else self.scored_shares[cells],
            numbers={key: values[cells] for key, values in self.numbers.items()},
        )

    def under(self, ties: str, missing: str) -> "Repeats":
        """With the policies applied to the scores."""
        scores = self.scores
        if ties == "zero" and self.tie_shares is not None:
            scores = scores - self.tie_shares / 2
        if missing == "zero" and self.scored_shares is not None:
            scores = np.nan_to_num(scores) * self.scored_shares
        return replace(self, scores=scores, tie_shares=None, scored_shares=None)


@dataclass(frozen=True)
class Found:
    repeats: Repeats | None = None
    run: Ints | None = None  # each row's, if there are runs
    notices: tuple[Notice, ...] = ()


def find_repeats(
    table: LongTable, cells: Cells, tie: float | None, clusters: Ints | None, reading: Reading
) -> Found:
    """A declared run comes first. Any other repeat is one if its means differ far beyond chance."""
    if not cells.has_repeats:
        return Found()
    name = public_name(table.run_name)
    if table.run and reading.run != "none":
        if (run := _shared(table, table.run, cells)) is not None:
            return _as_runs(_kept(table, cells, run, tie, name), run, "")
        if reading.run and len(table.run.names) > len(table.judge.names):
            raise InputError(
                f"--run {reading.run}: a run scores all the examples, and these values each cover "
                "few of them. If they only tell tries apart, name the column with --repeat."
            )
    if not (table.sample or table.run):
        return Found()
    name = public_name(table.sample_name) if table.sample else name
    may_be_runs = table.sample if reading.run != "none" else None
    if may_be_runs and (run := _shared(table, may_be_runs, cells)) is not None:
        kept = _kept(table, cells, run, tie, name)
        if _differ(kept.scores, clusters):
            return _as_runs(kept, run, ", since their means differ far beyond chance")
    return Found(_as_samples(table, cells, tie, name))


def _as_runs(repeats: Repeats, run: Ints, reason: str) -> Found:
    text = (
        f"The repeats in {repeats.name!r} were read as runs{reason}, so intervals and tests allow "
        "for how runs differ. If they are independent samples of each example, pass --run none."
    )
    return Found(repeats, run, (Notice(text, Topic.GUESS if reason else Topic.UNITS),))


def _as_samples(table: LongTable, cells: Cells, tie: float | None, name: str) -> Repeats | None:
    """None where a cell's rows are also its orders, which differ by design."""
    cell = cells.all
    if table.has_orders or table.repeat is None:
        return None
    slot = _ranks(cell, table.repeat.codes, len(table.repeat.names))
    if (slot.max() + 1) * np.prod(cells.shape) > _MOST_PADDING * len(slot):
        return None
    return replace(_kept(replace(table, further={}), cells, slot, tie, name), are_runs=False)


def gaps_vary(scores: Floats, units: Ints, groups: Ints) -> bool:
    """Whether the gaps between judges differ from group to group, by more than chance within units.

    A lone judge's scores stand for the gaps. The level is lenient, since a miss is the worse fault.
    """
    held = ~np.isnan(scores)
    if len(scores) > 1:
        scores = scores - np.nansum(scores, axis=0) / held.sum(axis=0).clip(1)
    shape = int(units.max()) + 1, int(groups.max()) + 1
    cell = np.ravel_multi_index((units, groups), shape)
    sums, counts = (
        np.array([np.bincount(cell, row, np.prod(shape)) for row in rows]).reshape(-1, *shape)
        for rows in (np.nan_to_num(scores), held)
    )
    table = sums / np.where(counts > 0, counts, np.nan)
    table = table[:1] if len(table) == 2 else table  # the second only mirrors the first
    spread = measure_spread(table, _pooled(shape[0]))
    return differ_beyond_chance(spread, shape[0], level=0.05)


def _pooled(examples: int, clusters: Ints | None = None) -> Design:
    return make_design(np.zeros(examples, dtype=np.intp), cluster=clusters)


def _differ(scores: Floats, clusters: Ints | None) -> bool:
    examples = scores.shape[1]
    if examples < 2 or (clusters is not None and not np.ptp(clusters)):
        return False
    design = _pooled(examples, clusters)
    return differ_beyond_chance(measure_spread(scores, design), design.units)


def _shared(table: LongTable, labels: Labels, cells: Cells) -> Ints | None:
    """Each row's run, from 0 for each judge; None unless these labels recur across examples."""
    judge, names = table.judge.codes.astype(np.intp), len(labels.names)
    most = int(_ranks(cells.all, labels.codes, names).max()) + 1
    if most < 2:
        return None
    # A harness may give each task's run an id of its own.
    for owner in (judge, judge * len(table.subset.names) + table.subset.codes):
        if (run := _ranks(owner, labels.codes, names)).max() < most:
            return run
    return run if run.max() < 2 * most else None


def _ranks(owner: Ints, codes: Ints, names: int) -> Ints:
    """Number each owner's distinct codes from 0, in their order."""
    which, pairs = pd.factorize(owner * names + codes, sort=True)
    owners = pairs // names
    return np.asarray((np.arange(len(pairs)) - np.searchsorted(owners, owners))[which])


def _kept(table: LongTable, cells: Cells, slot: Ints, tie: float | None, name: str) -> Repeats:
    shape = (*cells.shape, int(slot.max()) + 1)
    assert table.repeat
    order = np.argsort(table.repeat.codes, kind="stable")  # so that sums round alike in any order
    at, size = (cells.all * shape[2] + slot)[order], int(np.prod(shape))

    def mean(values: Floats) -> Floats:
        values = values[order]
        given = ~np.isnan(values)
        sums, counts = (np.bincount(at[given], each, size) for each in (values[given], None))
        means = np.full(size, np.nan)
        np.divide(sums, counts, out=means, where=counts > 0)
        return means.reshape(shape)

    blank = np.isnan(table.score)
    ties = None if tie is None else np.where(blank, np.nan, table.score == tie)
    return Repeats(
        name=name,
        are_runs=True,
        scores=mean(table.score),
        tie_shares=None if ties is None else mean(ties),
        scored_shares=mean(1.0 - blank) if blank.any() else None,
        numbers={k: mean(v) for k, v in table.further.items() if not isinstance(v, Labels)},
    )
