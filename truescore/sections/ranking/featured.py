"""The pair that an article is about, compared on every subset."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from truescore.core import rewardbench
from truescore.core.arrays import Bools
from truescore.core.errors import InputError
from truescore.core.results import FloatOrNone, Record
from truescore.ranking.ranked import Ranked
from truescore.ranking.records import Pair
from truescore.ranking.subsets import compare_by_subset
from truescore.sections.ranking.core import LeaderboardResults, RankingResults
from truescore.sections.ranking.exhibits import (
    Breakdown,
    breakdown_of,
)
from truescore.stats import power
from truescore.stats.multiplicity import next_threshold, passes

_CLOSE_TO_CHANCE = 0.2  # as a share of the chance level


class FamilyWin(Record):
    """One judge of the pair is distinguishably better on every subset of a family."""

    family: str
    winner: int
    subsets: int


class Featured(Record):
    """The pair that the article is about. Subsets are referred to by position."""

    overall: Pair
    by_subset: Breakdown
    won_by_a: list[int]  # largest gap first
    won_by_b: list[int]
    sweeps: list[FamilyWin]
    near_chance: list[tuple[int, int]]  # judge and subset
    perfect_agreement: list[int]
    largest_undecided: int | None
    smallest_detectable: FloatOrNone  # in the subset with most power
    undecided_excluding_zero: int
    guard_changed: int


def featured_pair(board: Ranked) -> tuple[int, int] | None:
    """The places of the pair that the author chose, or else of the top two."""
    if board.settings.pair is None:
        return (0, 1) if len(board.judges) > 1 else None
    a, b = map(board.position, board.settings.pair)
    if a == b:
        raise InputError(f"--pair names {board.judges[a]!r} twice. Name two.")
    return a, b


def feature(board: Ranked, results: RankingResults) -> Featured | None:
    if not (pair := featured_pair(board)):
        return None
    (a, b), settings, table = pair, board.settings, compare_by_subset(board, list(pair))
    chance = results.data.chance if isinstance(results, LeaderboardResults) else None
    breakdown = breakdown_of(board, table, 0, a, b)
    decided, lead = (
        np.array(breakdown.distinguishable),
        np.nan_to_num(table.gap[0]) * (-1 if settings.lower_is_better else 1),
    )
    by_size = np.argsort(-np.abs(lead), kind="stable")
    won = {a: decided & (lead > 0), b: decided & (lead < 0)}

    threshold = next_threshold(len(lead), int(decided.sum()), settings.alpha, settings.correction)
    detectable = power.detectable_gap(
        table.se[0],
        table.effective_examples[0],
        table.df[0],
        threshold,
        verdicts=board.counts_verdicts,
        unseen=table.unseen[0],
    )
    for s, errors in table.runs.items():
        detectable[s] = np.maximum(detectable[s], errors.detectable(threshold)[0])
    by_bootstrap = passes(table.p("bootstrap")[0], settings.correction, settings.alpha)
    return Featured(
        overall=results.pairs.between(a, b),
        by_subset=breakdown,
        won_by_a=by_size[won[a][by_size]].tolist(),
        won_by_b=by_size[won[b][by_size]].tolist(),
        sweeps=_family_wins(board.subsets, won),
        near_chance=[] if chance is None else _near_chance(board, [a, b], chance),
        perfect_agreement=np.flatnonzero(
            board.agree_throughout(a, b) & (table.gap[0] == 0)
        ).tolist(),
        largest_undecided=next((int(s) for s in by_size if not decided[s] and lead[s]), None),
        smallest_detectable=float(np.fmin.reduce(detectable)),
        undecided_excluding_zero=int((~decided & ((table.low[0] > 0) | (table.high[0] < 0))).sum()),
        guard_changed=int((by_bootstrap & ~decided).sum()) if settings.guarded else 0,
    )


def _family_wins(subsets: Sequence[str], won: dict[int, Bools]) -> list[FamilyWin]:
    families = rewardbench.families(subsets) or _families_by_prefix(subsets)
    return [
        FamilyWin(family=family, winner=judge, subsets=len(members))
        for family, members in families.items()
        for judge, wins in won.items()
        if all(wins[subsets.index(member)] for member in members)
    ]


def _families_by_prefix(subsets: Sequence[str]) -> dict[str, list[str]]:
    families = defaultdict(list)
    for name in subsets:
        if prefix := re.match(r"[^-_/ :]+[-_/ :]", name):
            families[f"{prefix[0]}*"].append(name)
    return {family: members for family, members in families.items() if len(members) > 1}


def _near_chance(board: Ranked, judges: list[int], chance: float) -> list[tuple[int, int]]:
    means = board.subset_scores[judges]
    close = np.argwhere(np.abs(means - chance) <= _CLOSE_TO_CHANCE * abs(chance) + 1e-12)
    return [(judges[row], int(subset)) for row, subset in close]
