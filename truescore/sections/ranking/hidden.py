"""Is a tie overall a tie everywhere? Search every undecided pair on every subset."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from truescore.core.arrays import Floats, pair_index
from truescore.core.results import Record
from truescore.ranking.ranked import Ranked
from truescore.ranking.records import Pairs
from truescore.ranking.subsets import compare_by_subset
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.plot import Plot
from truescore.render.numbers import whole
from truescore.render.tables.model import (
    Table,
    numbers,
    text,
)
from truescore.sections import Section
from truescore.sections.ranking.core import LeaderboardResults, RankingResults
from truescore.sections.ranking.exhibits import (
    Breakdown,
    breakdown_of,
    by_subset_figure,
    cells_by_place,
    pair_rows,
)
from truescore.sections.ranking.featured import Featured
from truescore.sections.ranking.subsets import SUBSETS
from truescore.sections.ranking.view import LABELLED, RankingView
from truescore.stats.multiplicity import find_hidden_differences

# The search keeps to the judges that a page shows, and to a few seconds.
_MOST_SUBSETS = 200
_ALL_SEARCHED_UP_TO, _SEARCHED_OTHERWISE = 200, 50
_MOST_SUBSET_TESTS = 500_000
_MOST_UNCOUNTED_CELLS = 20_000_000  # pairs times units, where differences cannot be counted
_WORTH_COUNTING = 3  # fewer pairs are better named than counted
_MOST_LISTED = 1_000
_BOTH_WAYS, _ONE_WAY, _NOT_FOUND = "#a8380a", "#eda054", "#9aa3ad"


class Hidden(Record):
    """Subsets on which undecided pairs differ. The findings are stored by column."""

    judges: int  # the top ones that were searched
    tests: int  # what each p-value is multiplied by
    undecided: int
    differing: int
    both_ways: int
    telling: tuple[int, int] | None  # the highest-ranked pair that differs both ways, or at all
    a: list[int]
    b: list[int]
    subset: list[int]
    subset_gap: list[float]
    p: list[float]
    p_adjusted: list[float]


class Search(Record):
    hidden: Hidden | None  # None in results that were saved before there was a search
    breakdowns: list[Breakdown]  # of the pairs among the top judges, and of those the page names


@dataclass(frozen=True)
class TiedPair:
    """An undecided pair, and where each side wins: subset and gap, the largest first."""

    a: int
    b: int
    won_by_a: list[tuple[str, float]]
    won_by_b: list[tuple[str, float]]


def _compute(board: Ranked, results: RankingResults) -> Search | None:
    if not (among := searched_judges(board, results)):
        return None
    table, settings = compare_by_subset(board, list(range(among)), every_test=False), board.settings
    hidden = _search(results.pairs, among, table.gap, table.p(settings.test), settings.alpha)
    featured, leader = results[Featured].overall, results.leader
    named = [(featured.a, featured.b), hidden.telling, leader and (leader.inside, leader.outside)]
    pairs = {*combinations(range(min(LABELLED, among)), 2)}
    pairs |= {(min(pair), max(pair)) for pair in named if isinstance(pair, tuple)}
    breakdowns = [
        breakdown_of(board, table, pair_index(a, b, among), a, b)
        if b < among
        else breakdown_of(board, compare_by_subset(board, [a, b]), 0, a, b)
        for a, b in sorted(pairs)
    ]
    return Search(hidden=hidden, breakdowns=breakdowns)


def searched_judges(board: Ranked, results: RankingResults) -> int:
    """How many of the top judges are compared on every subset; 0 if none are."""
    judges, subsets = len(board.judges), len(board.subsets)
    if judges < 2 or not 1 < subsets <= _MOST_SUBSETS:
        return 0
    shown = judges if judges <= _ALL_SEARCHED_UP_TO else _SEARCHED_OTHERWISE
    if not isinstance(results, LeaderboardResults):
        return shown  # a rating's test costs the same however many votes there are
    pairs = _MOST_SUBSET_TESTS / subsets
    if not board.counts_verdicts or results.data.clustering != "none":
        pairs = min(pairs, _MOST_UNCOUNTED_CELLS / results.data.units)
    return min(shown, max(LABELLED, int(np.sqrt(2 * pairs))))


def _search(pairs: Pairs, among: int, gaps: Floats, p: Floats, alpha: float) -> Hidden:
    """`gaps` and `p` are (pairs, subsets), for the pairs of the first `among` in row order."""
    a, b = np.triu_indices(among, 1)
    rows = pair_index(a, b, pairs.b[-1] + 1)
    undecided = ~np.array(pairs.distinguishable)[rows]
    tests = len(pairs.a) * p.shape[1]
    found = find_hidden_differences(p, undecided, tests, alpha)
    gap = gaps[found.pair, found.subset]
    both_ways = np.intersect1d(found.pair[gap > 0], found.pair[gap < 0])
    candidates = both_ways if len(both_ways) else np.unique(found.pair)
    # The highest-ranked pair is the one whose lower member stands highest.
    telling = candidates[np.lexsort((a[candidates], b[candidates]))[:1]]
    return Hidden(
        judges=among,
        tests=tests,
        undecided=int(undecided.sum()),
        differing=len(np.unique(found.pair)),
        both_ways=len(both_ways),
        telling=next(((int(a[at]), int(b[at])) for at in telling), None),
        a=a[found.pair].tolist(),
        b=b[found.pair].tolist(),
        subset=found.subset.tolist(),
        subset_gap=gap.tolist(),
        p=p[found.pair, found.subset].tolist(),
        p_adjusted=found.p_adjusted.tolist(),
    )


def _show(view: RankingView) -> Display:
    results, search = view.results, view.results.find(Search)
    hidden = search.hidden if search else None
    display = Display(
        {"hidden": hidden}, "none", tables={"hidden_differences": _table(view, hidden)}
    )
    if not search or not hidden:
        return display
    values = {
        "undecided_pairs": whole(hidden.undecided),
        "hidden_pairs": whole(hidden.differing),
        "hidden_both_ways": whole(hidden.both_ways),
    }
    if not hidden.telling:
        return replace(display, values=values)
    breakdown = next(each for each in search.breakdowns if (each.a, each.b) == hidden.telling)
    featured, tied = results[Featured].overall, _tied_pairs(view, hidden)
    is_featured = {featured.a, featured.b} == set(hidden.telling)
    if is_featured and hidden.differing == 1:  # the featured pair's own section says it all
        return replace(display, values=values)
    counted, pairs = hidden.differing >= _WORTH_COUNTING, results.pairs
    at_top = pair_rows(len(results.leaderboard), min(LABELLED, hidden.judges))
    held = {(each.a, each.b): each for each in search.breakdowns}
    evidence = [show_table("hidden_differences", name="tied_pairs")]
    return replace(
        display,
        facts={
            "hidden": hidden,
            "telling": next(pair for pair in tied if (pair.a, pair.b) == hidden.telling),
            "tied": [_with_own_tests(view, pair, held) for pair in tied[:_MOST_LISTED]],
            "top": LABELLED,
            "undecided_at_top": sum(not pairs.distinguishable[row] for row in at_top),
            "tied_at_top": [pair for pair in tied if pair.b < LABELLED],
            "busiest": Counter(results.subsets.names[s] for s in hidden.subset).most_common(3),
        },
        place="open",
        findings=[Finding("counted", 40) if counted else Finding("named_pair", 46)],
        argument=[] if is_featured else [show_figure("telling_pair")],
        evidence=[show_figure("hidden_differences"), *evidence] if counted else evidence,
        figures={
            "hidden_differences": partial(_matrix, view, hidden),
            "telling_pair": partial(by_subset_figure, view, breakdown),
        },
        values=values,
    )


def _tied_pairs(view: RankingView, hidden: Hidden) -> list[TiedPair]:
    """The highest-ranked first."""
    found: dict[tuple[int, int], TiedPair] = {}
    rows = zip(hidden.a, hidden.b, hidden.subset, hidden.subset_gap, strict=True)
    for a, b, subset, gap in sorted(rows, key=lambda row: (row[1], row[0], -abs(row[3]))):
        pair = found.setdefault((a, b), TiedPair(a, b, [], []))
        wins = pair.won_by_a if view.better_of(a, b, gap) == view.judge(a) else pair.won_by_b
        wins.append((view.results.subsets.names[subset], gap))
    return list(found.values())


def _with_own_tests(
    view: RankingView, pair: TiedPair, held: dict[tuple[int, int], Breakdown]
) -> TiedPair:
    """Where the page holds a pair's own tests, the list agrees with its figure and the explorer."""
    if not (own := held.get((pair.a, pair.b))):
        return pair
    listed = TiedPair(pair.a, pair.b, [], [])
    tests = zip(view.results.subsets.names, own.gap, own.distinguishable, strict=True)
    found = [(name, gap) for name, gap, differs in tests if differs and gap]
    for name, gap in sorted(found, key=lambda each: -abs(each[1])):
        first_wins = view.better_of(pair.a, pair.b, gap) == view.judge(pair.a)
        (listed.won_by_a if first_wins else listed.won_by_b).append((name, gap))
    return listed


def _table(view: RankingView, hidden: Hidden | None) -> Table:
    results, scale = view.results, view.scale
    keys = ("a", "b", "gap", "subset", "subset_gap", "p", "p_adjusted")
    data: dict[str, list[Any]] = {key: [] for key in keys}
    if hidden:
        pairs = list(zip(hidden.a, hidden.b, strict=True))
        gaps = {pair: results.pairs.between(*pair).gap for pair in set(pairs)}
        data |= {key: getattr(hidden, key) for key in ("subset_gap", "p", "p_adjusted")}
        data["a"], data["b"] = (list(map(view.judge, side)) for side in (hidden.a, hidden.b))
        data["gap"] = [gaps[pair] for pair in pairs]
        data["subset"] = [results.subsets.names[s] for s in hidden.subset]
    columns = [
        text("A", data["a"]),
        text("B", data["b"]),
        numbers(f"Gap overall{scale.gap_unit}", data["gap"], scale.gap),
        text(view.terms.subset.capitalize(), data["subset"]),
        numbers(f"Gap there{scale.gap_unit}", data["subset_gap"], scale.gap),
        numbers("p, corrected", data["p_adjusted"], scale.p),
    ]
    caption = f"Each {view.terms.subset} on which a pair that is undecided overall differs."
    return Table(data, columns, caption=caption)


def _matrix(view: RankingView, hidden: Hidden, width: int) -> Plot:
    """The matrix of undecided pairs, by what the search of subsets found."""
    pairs = view.results.pairs
    judges = len(view.results.leaderboard)
    ahead, behind, undecided = np.zeros((3, judges, judges), dtype=bool)
    undecided[pairs.a, pairs.b] = np.logical_not(pairs.distinguishable)
    for a, b, gap in zip(hidden.a, hidden.b, hidden.subset_gap, strict=True):
        (ahead if gap > 0 else behind)[a, b] = True
    cells = np.select([ahead & behind, ahead | behind, undecided], [1, 2, 3])
    key = {
        _BOTH_WAYS: f"Dark: each wins somewhere ({hidden.both_ways:,})",
        _ONE_WAY: f"Light: one wins somewhere ({hidden.differing - hidden.both_ways:,})",
        _NOT_FOUND: f"Grey: no difference found ({hidden.undecided - hidden.differing:,})",
    }
    return cells_by_place(width, (cells + cells.T)[: hidden.judges, : hidden.judges], key)


HIDDEN = Section(
    "hidden",
    "ranking/hidden.html.j2",
    _show,
    _compute,
    record=Search,
    key="search",
    needs=(SUBSETS,),
)
