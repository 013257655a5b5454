"""Where few units decide little about new prompts: what holds on these very prompts?

The prompts are then fixed, and only the rows within each are drawn anew. Those are independent,
unless the data shows smaller groups. Taking them as one sample counts the differences between
prompts as noise, which errs on the safe side (Hoeffding 1956).
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from truescore.core.arrays import nan_as_none
from truescore.core.results import Record
from truescore.ranking.board import Board, make_board
from truescore.ranking.leader import check_top
from truescore.render.article import Display, Finding, show_table
from truescore.render.numbers import whole
from truescore.render.tables.model import Table, deciding, numbers, ranges, text
from truescore.sections import Section
from truescore.stats.multiplicity import adjust

if TYPE_CHECKING:
    from truescore.ranking.ranked import Ranked
    from truescore.sections.ranking.core import RankingResults
    from truescore.sections.ranking.view import RankingView

FEW_UNITS = 100
MUCH_FEWER = 0.75  # of the pairs that are distinguishable on these units
_MOST_ON_THE_PAGE = 20


class OnThese(Record):
    """The pairs that are distinguishable on these units, by their positions in `pairs`."""

    pair: list[int]
    low: list[float | None]
    high: list[float | None]
    p: list[float]
    p_adjusted: list[float]
    top_verified: bool


def has_room(results: RankingResults) -> bool:
    """Whether the units are few, and leave enough undecided for a narrower claim to add much."""
    data, found = results.data, results.summary
    is_few = data.clustering != "none" and data.effective_units <= FEW_UNITS
    return is_few and found.pairs > 0 and found.distinguishable <= MUCH_FEWER * found.pairs


def on_these(results: RankingResults, readings: Sequence[Ranked]) -> OnThese | None:
    """`readings` rank the same judges with other things as independent. All must agree."""
    settings, compared = results.settings, [each.comparisons for each in readings]
    p = np.max([each.p(settings.test) for each in compared], axis=0)
    adjusted = adjust(p, settings.correction)
    found = np.flatnonzero(adjusted <= settings.alpha)
    if not len(found) or results.summary.distinguishable > MUCH_FEWER * len(found):
        return None
    leader = check_top(readings[0].ranks, p, settings.top, settings.alpha)
    return OnThese(
        pair=found.tolist(),
        low=nan_as_none(np.min([each.low[found] for each in compared], axis=0)),
        high=nan_as_none(np.max([each.high[found] for each in compared], axis=0)),
        p=p[found].tolist(),
        p_adjusted=adjusted[found].tolist(),
        top_verified=bool(leader and leader.verified),
    )


def _compute(board: Board, results: RankingResults) -> OnThese | None:
    if not has_room(results):
        return None
    inner = board.verdicts.with_units_fixed(board.screened.used)
    return on_these(results, [make_board(inner, board.settings, board.make_estimator)])


def _show(view: RankingView) -> Display | None:
    if view.results.data.clustering == "none":
        return None
    if not (found := view.results.find(OnThese)):
        return Display(place="none")
    shown = range(min(len(found.pair), _MOST_ON_THE_PAGE))
    return Display(
        place="folded",
        findings=[Finding("finding", 21, always=True)],
        evidence=[show_table("on_these", rows=shown)],
        tables={"on_these": _table(view, found)},
        values={"pairs_on_these": whole(len(found.pair))},
        references=["hoeffding_trials"],
        facts={"shown": len(shown)},
    )


def _table(view: RankingView, found: OnThese) -> Table:
    pairs, scale = view.results.pairs, view.scale
    data: dict[str, list[Any]] = {
        "a": [view.judge(pairs.a[at]) for at in found.pair],
        "b": [view.judge(pairs.b[at]) for at in found.pair],
        "gap": [pairs.gap[at] for at in found.pair],
        **{key: getattr(found, key) for key in ("low", "high", "p", "p_adjusted")},
    }
    columns = [
        text("A", data["a"]),
        text("B", data["b"]),
        deciding(numbers(f"Gap{scale.gap_unit}", data["gap"], scale.gap)),
        ranges(f"{scale.level} interval", found.low, found.high, scale.gap_interval),
        numbers("p, corrected", found.p_adjusted, scale.p),
    ]
    return Table(data, columns)


ON_THESE = Section("on-these", "ranking/on_these.html.j2", _show, _compute, record=OnThese)
