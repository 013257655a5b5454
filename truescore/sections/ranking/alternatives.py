"""The first screen's findings under other defensible choices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from truescore.core.arrays import pair_index
from truescore.core.results import FloatOrNone, Record
from truescore.ranking.leader import recheck_top
from truescore.ranking.options import RankingSettings
from truescore.ranking.subsets import BySubset, compare_by_subset
from truescore.stats.multiplicity import adjust_one, passes

if TYPE_CHECKING:
    from truescore.ranking.ranked import Ranked


class Alternative(Record):
    """The headline findings under one other choice; None where they were not recomputed."""

    choice: Literal[
        "none",
        "weights",
        "clusters",
        "runs",
        "test",
        "correction",
        "ties",
        "missing",
        "covariate",
        "without",
    ]
    value: str
    leaders: list[str]
    gap: FloatOrNone
    p_adjusted: FloatOrNone
    distinguishable: bool | None
    differing_subsets: int | None
    distinguishable_pairs: int | None
    pairs: int | None
    changes: list[Literal["leader", "verdict", "subsets", "pairs", "verified", "hidden"]]
    top_p: FloatOrNone  # the largest across the page's own cut, if the same judges lead
    top_verified: bool | None
    hidden_pairs: int | None  # undecided overall, but different on some subset

    @property
    def is_defensible(self) -> bool:
        """Leaving a subset out is a probe, and ignoring clusters answers a narrower question."""
        ignores_clusters = self.choice == "clusters" and self.value in ("none", "")
        return self.choice != "without" and not ignores_clusters


class RankShift(Record):
    weighting: str  # the one set beside pooled
    pooled_ranks: list[int]
    weighted_ranks: list[int]
    pooled_scores: list[float]
    weighted_scores: list[float]
    moved: int
    largest_move: int


class Robustness(Record):
    alternatives: list[Alternative]  # the page's own findings first
    rank_shift: RankShift | None


def findings_under(
    choice: Any,
    value: str,
    board: Ranked,
    settings: RankingSettings,
    top: list[str],
    pair: tuple[int, int] | None,
    table: BySubset | None,
) -> Alternative:
    p = board.comparisons.p(settings.test)
    top_p, top_verified = recheck_top(top, board.judges, board.ranks, p, settings.alpha)
    gap = p_adjusted = differing = None
    if pair and table:
        at = pair_index(min(pair), max(pair), len(board.judges))
        gap = board.comparisons.gap[at] * (1 if pair[0] < pair[1] else -1) + 0.0
        p_adjusted = adjust_one(p, at, settings.correction)
        if len(board.subsets) > 1:
            by_subset = passes(table.p(settings.test)[0], settings.correction, settings.alpha)
            differing = int(by_subset.sum())
    return Alternative(
        choice=choice,
        value=value,
        leaders=board.judges[: int((board.ranks == 1).sum())],
        gap=gap,
        p_adjusted=p_adjusted,
        distinguishable=None if p_adjusted is None else p_adjusted <= settings.alpha,
        differing_subsets=differing,
        distinguishable_pairs=int(passes(p, settings.correction, settings.alpha).sum()),
        pairs=len(p),
        changes=[],
        top_p=top_p,
        top_verified=top_verified,
        hidden_pairs=None,
    )


def findings_on_other(
    choice: str,
    value: str,
    other: Ranked,
    settings: RankingSettings,
    board: Ranked,
    pair: tuple[int, int],
) -> Alternative:
    names, top = [board.judges[judge] for judge in pair], board.judges[: settings.top]
    if not set(names) <= set(other.judges):
        return findings_under(choice, value, other, settings, top, None, None)
    a, b = (other.judges.index(name) for name in names)
    return findings_under(
        choice, value, other, settings, top, (a, b), compare_by_subset(other, [a, b])
    )


def with_changes(rows: list[Alternative]) -> list[Alternative]:
    """The first row is the page's own."""
    return [row.model_copy(update={"changes": _changes(row, rows[0])}) for row in rows]


def _changes(row: Alternative, own: Alternative) -> list[str]:
    def verdict(findings: Alternative) -> float:
        return float(np.sign(findings.gap or 0.0)) if findings.distinguishable else 0.0

    changed = {
        "leader": row.leaders != own.leaders,
        "verdict": row.distinguishable is not None and verdict(row) != verdict(own),
        "subsets": row.differing_subsets not in (None, own.differing_subsets),
        "pairs": row.distinguishable_pairs not in (None, own.distinguishable_pairs),
        "verified": row.top_verified not in (None, own.top_verified),
        "hidden": row.hidden_pairs not in (None, own.hidden_pairs),
    }
    return [finding for finding, differs in changed.items() if differs]
