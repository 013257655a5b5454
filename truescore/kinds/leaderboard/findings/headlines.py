"""The findings of the first screen."""

from dataclasses import dataclass
from typing import Literal

from truescore.kinds.leaderboard.findings.robustness import Overturned, overturned
from truescore.kinds.leaderboard.results import Pair
from truescore.kinds.leaderboard.view import View


@dataclass(frozen=True)
class Lead:
    pair: Pair
    a: str
    b: str
    standing: Literal["only_two", "top_two", "one_rank", "two_ranks"]
    better: str
    among_others: bool
    subsets: int | None
    two_subsets: bool
    differing: int
    both_ways: bool
    favoured: str
    largest_gap: float
    overturned: Overturned | None
    more_overturning: int


def find_lead(view: View) -> Lead | None:
    results, featured, board = view.results, view.results.featured, view.results.leaderboard
    if not featured:
        return None
    pair, won, subsets = featured.overall, featured.won_by_a + featured.won_by_b, results.subsets.n
    top_two = pair.a + pair.b == 1 and len(board) > 2 and board[2].rank == 3
    level = board[pair.a].rank == board[pair.b].rank
    changes = [overturned(view, pair, row) for row in results.alternatives if row.overturns]
    return Lead(
        pair=pair,
        a=view.judge(pair.a),
        b=view.judge(pair.b),
        standing="only_two"
        if len(board) == 2
        else "top_two"
        if top_two
        else "one_rank"
        if level
        else "two_ranks",
        better=view.better_of(pair.a, pair.b, pair.gap),
        among_others=len(board) > 2,
        subsets=len(subsets) if len(subsets) > 1 else None,
        two_subsets=len(subsets) == 2,
        differing=len(won) if len(subsets) > 1 else 0,
        both_ways=bool(featured.won_by_a and featured.won_by_b),
        favoured=view.judge(pair.a if featured.won_by_a else pair.b),
        largest_gap=max((abs(featured.by_subset.gap[s] or 0) for s in won), default=0),
        overturned=changes[0] if changes else None,
        more_overturning=len(changes[1:]),
    )
