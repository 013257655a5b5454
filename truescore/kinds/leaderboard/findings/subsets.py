"""Findings on subsets: where the featured pair differs, and how every judge does on each."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from truescore.kinds.leaderboard.results import FamilyWin, Featured
from truescore.kinds.leaderboard.shown import plotted_subsets, shown_judges
from truescore.kinds.leaderboard.view import RankingView

_MOST_NEAR_CHANCE = 3
_MOST_IN_HEAT_MAP = 60
_MOST_WITH_LEVEL_TITLES = 8


@dataclass(frozen=True)
class SubsetValue:
    subset: str
    value: float


@dataclass(frozen=True)
class Wins:
    """The subsets on which one judge of the pair is distinguishably better."""

    judge: str
    letter: str
    subsets: int
    largest: SubsetValue | None
    families: list[FamilyWin]


@dataclass(frozen=True)
class NearChance:
    judge: str
    scores: list[SubsetValue]
    more: int


@dataclass(frozen=True)
class PairBySubset:
    a: str
    b: str
    tied_overall: bool
    differing: int
    sides: list[Wins]  # none if no subset separates the pair
    # Where none does: whether a gap that could have been seen is known, and is a possible one.
    sensitivity: Literal["unknown", "too_small", "known"]
    near_chance: list[NearChance]
    plot_cut_to: int | None
    percentile: bool
    flips_signs: bool


@dataclass(frozen=True)
class Spread:
    """One judge's lowest and highest subset scores."""

    lowest: SubsetValue
    highest: SubsetValue


@dataclass(frozen=True)
class HeatMap:
    upright: bool
    cut_to: int | None


@dataclass(frozen=True)
class Subsets:
    count: int
    fewest: int
    most: int
    pair: PairBySubset | None
    spread: Spread | None  # of a lone judge, unless its scores are all equal
    compared: bool
    top_two: bool  # the featured pair, and no other, stands first and second
    heat_map: HeatMap | None


def find_subsets(view: RankingView) -> Subsets | None:
    results = view.results
    sizes, shown = results.subsets.n, shown_judges(results)
    if len(sizes) == 1 or all(score is None for row in results.subsets.scores for score in row):
        return None
    comparable = results.featured and plotted_subsets(results.featured.by_subset)
    heat_map = HeatMap(
        len(sizes) > _MOST_WITH_LEVEL_TITLES, shown if shown < len(results.leaderboard) else None
    )
    return Subsets(
        count=len(sizes),
        fewest=min(sizes),
        most=max(sizes),
        pair=_pair_by_subset(view, results.featured) if comparable and results.featured else None,
        spread=None if results.featured else _spread(view),
        compared=results.featured is not None,
        top_two=not results.settings.pair and [row.rank for row in results.leaderboard[2:3]] == [3],
        heat_map=heat_map if len(sizes) <= _MOST_IN_HEAT_MAP else None,
    )


def _pair_by_subset(view: RankingView, featured: Featured) -> PairBySubset:
    results, pair = view.results, featured.overall
    sides = [
        _wins(view, featured, pair.a, "A", featured.won_by_a),
        _wins(view, featured, pair.b, "B", featured.won_by_b),
    ]
    differing, plotted = (
        sum(side.subsets for side in sides),
        len(plotted_subsets(featured.by_subset)),
    )
    defined = sum(gap is not None for gap in featured.by_subset.gap)
    least = featured.smallest_detectable
    impossible = results.data.are_fractions and (least or 0) >= 1
    return PairBySubset(
        a=view.judge(pair.a),
        b=view.judge(pair.b),
        tied_overall=not pair.distinguishable,
        differing=differing,
        sides=sides if differing else [],
        sensitivity="unknown" if least is None else "too_small" if impossible else "known",
        near_chance=_near_chance(view, featured),
        plot_cut_to=plotted if plotted < defined else None,
        percentile=results.settings.test == "bootstrap" and results.data.is_mean,
        flips_signs=results.settings.test != "bootstrap" and results.data.is_mean,
    )


def _wins(view: RankingView, featured: Featured, judge: int, letter: str, won: list[int]) -> Wins:
    names, gaps = view.results.subsets.names, featured.by_subset.gap
    return Wins(
        judge=view.judge(judge),
        letter=letter,
        subsets=len(won),
        largest=SubsetValue(names[won[0]], gaps[won[0]] or 0.0) if won else None,
        families=[family for family in featured.sweeps if family.winner == judge],
    )


def _near_chance(view: RankingView, featured: Featured) -> list[NearChance]:
    subsets, found = view.results.subsets, []
    for judge, cells in groupby(sorted(featured.near_chance), lambda cell: cell[0]):
        scores = [SubsetValue(subsets.names[s], subsets.scores[judge][s] or 0.0) for _, s in cells]
        more = len(scores[_MOST_NEAR_CHANCE:])
        found.append(NearChance(view.judge(judge), scores[:_MOST_NEAR_CHANCE], more))
    return found


def _spread(view: RankingView) -> Spread | None:
    subsets = view.results.subsets
    scores = [
        SubsetValue(name, score)
        for name, score in zip(subsets.names, subsets.scores[0], strict=True)
        if score is not None
    ]
    if len({each.value for each in scores}) < 2:
        return None
    return Spread(min(scores, key=lambda s: s.value), max(scores, key=lambda s: s.value))
