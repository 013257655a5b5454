"""The first screen's findings with each subset left out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints, pair_index
from truescore.estimators.protocol import Part
from truescore.sections.ranking.alternatives import Alternative
from truescore.stats.multiplicity import adjust_one, passes
from truescore.stats.ranks import verify_top

if TYPE_CHECKING:
    from truescore.ranking.board import Board

_MOST_SUBSETS = 200
# Over all the omissions, which keeps them to a few seconds.
_MOST_COUNTED_CELLS = 200_000_000  # judges times examples, where differences can be counted
_MOST_UNCOUNTED_CELLS = 20_000_000  # pairs times units


def judges_retested(board: Board) -> int:
    """How many of the leading judges have all their pairs tested again in each omission."""
    subsets = len(board.subsets)
    most = np.sqrt(2 * board.estimator.affordable_tests / subsets)
    if board.counts_verdicts and not board.design.clustered:
        most = min(most, _MOST_COUNTED_CELLS / subsets / board.examples)
    else:
        most = min(most, np.sqrt(2 * _MOST_UNCOUNTED_CELLS / subsets / board.design.units))
    return min(len(board.judges), max(int(most), board.settings.top + 2))


def without_each_subset(
    board: Board,
    pair: tuple[int, int],
    subset_p: Floats,
    count_hidden: Callable[[Bools, int], int | None],
) -> Iterator[Alternative]:
    """`subset_p` is the pair's on each subset; `count_hidden` takes the decided pairs and a subset.

    Pairs beyond `judges_retested` keep their p-values, and the counts of pairs are then left out.
    """
    settings, subset, judges = board.settings, board.screened.subset, len(board.judges)
    if not 1 < len(board.subsets) <= _MOST_SUBSETS:
        return
    shares, retested = np.bincount(subset, board.design.weights), judges_retested(board)
    watched, is_whole = [*range(settings.top), *pair], retested == judges
    jobs: list[tuple[int, Ints, Ints]] = []

    def parts() -> Iterator[Part]:
        for s in range(len(shares)):
            rest = board.estimator.reweighted(np.where(np.arange(len(shares)) == s, 0.0, shares))
            if np.isnan(rest).any():
                continue  # too little is left for this measure
            ranks = board.ranks_under(rest[board.order])
            places = np.union1d(np.argsort(ranks, kind="stable")[:retested], watched)
            examples = np.flatnonzero(subset != s)
            if part := board.part(places.tolist(), examples, board.screened.subset_weights):
                jobs.append((s, ranks, places))
                rows = np.flatnonzero(np.isin(places, watched))
                yield replace(part, every_test=False, watched=rows)

    at, own = pair_index(min(pair), max(pair), judges), board.comparisons
    for found, (s, ranks, places) in zip(board.estimator.compare_each(parts()), jobs, strict=True):
        p, gap = own.p(settings.test).copy(), own.gap.copy()
        again = pair_index(places[found.a], places[found.b], judges)
        p[again], gap[again] = found.p(settings.test), found.gap
        if np.isnan(gap[at]):
            continue
        adjusted = adjust_one(p, at, settings.correction)
        decided = passes(p, settings.correction, settings.alpha) if is_whole else None
        top = verify_top(-ranks.astype(float), own.a, own.b, p, settings.top, settings.alpha)
        same_top = np.argsort(ranks, kind="stable")[: settings.top].max() < settings.top
        differing = passes(np.delete(subset_p, s), settings.correction, settings.alpha)
        yield Alternative(
            choice="without",
            value=board.subsets[s],
            leaders=sorted(board.judges[j] for j in np.flatnonzero(ranks == 1)),
            gap=gap[at] * (1 if pair[0] < pair[1] else -1) + 0.0,
            p_adjusted=adjusted,
            distinguishable=adjusted <= settings.alpha,
            differing_subsets=int(differing.sum()) if len(differing) > 1 else None,
            distinguishable_pairs=None if decided is None else int(decided.sum()),
            pairs=len(p) if is_whole else None,
            changes=[],
            top_p=top.p if same_top else None,
            top_verified=bool(same_top and top.verified),
            hidden_pairs=None
            if decided is None or len(differing) < 2
            else count_hidden(decided, s),
        )
