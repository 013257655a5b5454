"""Findings for the two what-if sections: another mix of subsets, and a panel of judges."""

from dataclasses import dataclass
from typing import Literal

from truescore.kinds.leaderboard.results import Panel
from truescore.kinds.leaderboard.view import RankingView

_MOST_OPEN_SLIDERS = 10
_LEADERS_OF_A_MIX = 10


@dataclass(frozen=True)
class Workload:
    judges: int
    subsets: int
    subsets_open: bool
    shows_all: bool
    intervals: Literal["wilson", "cut", "normal"]


@dataclass(frozen=True)
class PanelVote:
    panel: Panel  # the largest
    outcome: Literal["undecided", "better", "worse"]  # against the best judge
    best: str
    smaller_and_better: Panel | None
    two_answers: bool
    has_effective_size: bool
    barely_expected: bool  # that all are wrong together, were they independent
    leaves_examples_out: bool
    can_split: bool


def find_workload(view: RankingView) -> Workload | None:
    results = view.results
    if not results.mixer:
        return None
    judges, subsets = len(results.leaderboard), len(results.subsets.names)
    bounded = results.data.are_fractions or getattr(results.settings, "range", None)
    return Workload(
        judges=judges,
        subsets=subsets,
        subsets_open=not results.mixer.sections and subsets <= _MOST_OPEN_SLIDERS,
        shows_all=judges <= _LEADERS_OF_A_MIX,
        intervals="wilson" if results.data.are_verdicts else "cut" if bounded else "normal",
    )


def find_panel_vote(view: RankingView) -> PanelVote | None:
    vote, data = view.results.panels, view.results.data
    if not vote:
        return None
    panel, least = vote.panels[-1], min(vote.panels, key=lambda each: each.majority_error)
    better = panel.majority_error < vote.best_error
    smaller = least.size < panel.size and least.majority_error < vote.best_error
    return PanelVote(
        panel=panel,
        outcome="undecided" if not vote.majority_differs else "better" if better else "worse",
        best=view.judge(vote.best),
        smaller_and_better=least if smaller else None,
        two_answers=data.chance == 0.5,
        has_effective_size=panel.effective_judges is not None,
        barely_expected=0 < panel.independent_all_wrong < 0.05,
        leaves_examples_out=vote.examples < data.examples,
        can_split=panel.size % 2 == 0,
    )
