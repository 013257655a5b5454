"""Which judge for my workload? What the page needs to score any mix of subsets."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy

from truescore.core import rewardbench
from truescore.core.results import Record
from truescore.estimators.runs import OverRuns
from truescore.ranking.board import Board
from truescore.render.article import Display
from truescore.render.labels import labels_in
from truescore.sections import Section
from truescore.sections.ranking.core import RankingResults
from truescore.sections.ranking.view import LeaderboardView
from truescore.stats.intervals import subset_covariances

# Past these, the controls and the page's weight would outgrow their use.
_MOST_SUBSETS = 200
_MOST_TERMS = 200_000


class Mixer(Record):
    presets: dict[str, list[float]]  # weights by subset
    sections: dict[str, list[float]]  # each section's own weights by subset
    first: list[int]
    second: list[int]
    terms: list[list[float]]  # see stats.intervals.subset_covariances
    unknown: list[int]
    z: float


def _compute(board: Board, results: RankingResults) -> Mixer | None:
    names, subset = board.screened.subsets, board.screened.subset
    if not 1 < len(names) <= _MOST_SUBSETS or len(board.judges) < 2 or not board.estimator.is_mean:
        return None
    covariances = subset_covariances(board.screened.scores, subset, board.design.unit)
    for other in board.design.groupings[1:]:  # added whole, which errs on the safe side
        more = subset_covariances(board.screened.scores, subset, other.unit)
        covariances = covariances.plus(more.first, more.second, more.terms)
    if isinstance(board.estimator, OverRuns):
        added = board.estimator.runs.in_mixes(board.sampling, board.whole, board.settings.alpha)
        s, t = np.triu_indices(len(names))
        covariances = covariances.plus(s, t, added[:, s, t] * (1 + (s < t)))
    if covariances.terms.size > _MOST_TERMS:
        return None

    presets = {
        "pooled": (np.bincount(subset) / len(subset)).tolist(),
        "macro": [1 / len(names)] * len(names),
    }
    if board.settings.weighting == "custom":
        presets["custom"] = np.bincount(subset, board.design.weights).tolist()
    sections = {}
    if rewardbench.version(names) == 1:
        official = rewardbench.official_weights(names)
        presets["rewardbench"] = [official[name] for name in names]
        sections = {
            section: [counts.get(name, 0) / sum(counts.values()) for name in names]
            for section, counts in rewardbench.SECTIONS.items()
        }
    return Mixer(
        presets=presets,
        sections=sections,
        first=covariances.first.tolist(),
        second=covariances.second.tolist(),
        terms=covariances.terms[board.order].tolist(),
        unknown=np.flatnonzero(covariances.unknown).tolist(),
        z=float(scipy.special.ndtri(1 - board.settings.alpha / 2)),
    )


def _show(view: LeaderboardView) -> Display | None:
    results = view.results
    if not (mixer := results.find(Mixer)):
        return None
    script_data = {
        **view.for_scripts,
        **mixer.model_dump(),
        "subsetScores": [_rounded(row, 12) for row in results.subsets.scores],
        "sections": list(mixer.sections.values()),
        "terms": [_rounded(row, 6) for row in mixer.terms],
        "verdicts": results.data.are_verdicts,
        "range": results.settings.range or ((0, 1) if results.data.are_fractions else None),
        # Under the page's own weights, the intervals are the leaderboard's.
        "own": [view.scale.interval(row.low, row.high) for row in results.leaderboard],
    }
    facts = {"script_data": script_data, "weightings": labels_in("ranking")["weightings"]}
    return Display(facts, place="folded", under="subsets")


def _rounded(values: Sequence[float | None], digits: int) -> list[float | None]:
    return [value and float(f"{value:.{digits}g}") for value in values]


WORKLOAD = Section(
    "workload", "ranking/workload.html.j2", _show, _compute, record=Mixer, key="mixer"
)
