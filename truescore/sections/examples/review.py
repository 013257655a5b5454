"""How many of the first suspects are on a list that people reviewed?"""

from dataclasses import replace
from functools import partial

import numpy as np

from truescore.core.results import Record
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Layer, Line, Mark, curve, level
from truescore.render.figures.palette import BLUE, INK, MUTED, ORANGE
from truescore.render.figures.plot import Plot, plot
from truescore.render.labels import labels_in
from truescore.render.numbers import percent, whole
from truescore.render.tables.model import Table, numbers, text
from truescore.sections import Section
from truescore.sections.examples.core import Audit, ExampleResults, ExamplesView
from truescore.sections.examples.without import Without
from truescore.stats.suspects import discrimination, share_among_first

_DEPTHS = (10, 25, 50, 100, 200, 400)
_QUOTED_DEPTH = 100
_NARROW = 0.1  # scores that span less than this leave no weak judges to set against strong ones
_MARKS = {
    "suspicion": Mark(BLUE),
    "agreeing": Mark(ORANGE, "D"),
    "mean": Mark(INK, "s", filled=False, dashes="--"),
    "discrimination": Mark(MUTED, "^", filled=False, dashes=":"),
}


class Review(Record):
    listed: int
    depths: list[int]
    shares: dict[str, list[float]]  # by ranking: of its first examples, those that are listed


def _compute(audit: Audit, results: ExampleResults) -> Review | None:
    if audit.listed is None or not audit.listed.any():
        return None
    depths = [depth for depth in _DEPTHS if 2 * depth <= len(audit.listed)] or [1]
    rankings = {"suspicion": audit.suspicion}
    if audit.answers is not None:
        rankings["agreeing"] = audit.against_the_key(np.ones(len(audit.credit)))
    rankings |= {
        "mean": -audit.credit.mean(axis=0),
        "discrimination": -discrimination(audit.credit),
    }
    shares = {
        name: share_among_first(values, audit.listed, depths) for name, values in rankings.items()
    }
    return Review(listed=int(audit.listed.sum()), depths=depths, shares=shares)


def _show(view: ExamplesView) -> Display | None:
    if not (review := view.results.find(Review)):
        return None
    at = sum(depth <= _QUOTED_DEPTH for depth in review.depths) - 1
    quoted = {name: shares[at] for name, shares in review.shares.items()}
    by_chance = review.listed / view.results.data.examples
    found = zip(review.depths, review.shares["suspicion"], strict=True)
    return Display(
        facts={
            "depth": review.depths[at],
            "quoted": quoted,
            "by_chance": by_chance,
            "rival": max((name for name in quoted if name != "suspicion"), key=quoted.__getitem__),
            "recall": {depth: depth * share / review.listed for depth, share in found},
            "narrow_scores": _narrow_scores(view.results),
        },
        findings=[Finding("finding", 5, "review")],
        argument=[show_table("review")],
        evidence=[show_figure("review")],
        tables={"review": _table(review)},
        figures={"review": partial(_figure, review, by_chance)},
        values={"listed": whole(review.listed), "listed_share": percent(by_chance, 1)},
    )


def _narrow_scores(results: ExampleResults) -> tuple[float, float] | None:
    if not (without := results.find(Without)) or not results.data.are_fractions:
        return None
    low, high = min(without.whole.scores), max(without.whole.scores)
    return (low, high) if high - low < _NARROW else None


def _table(review: Review) -> Table:
    names = labels_in("examples")["rankings"]
    data: dict[str, list[object]] = {
        "ranking": [name for name in review.shares for _ in review.depths],
        "first": [*review.depths * len(review.shares)],
        "listed_share": [share for shares in review.shares.values() for share in shares],
    }
    by_depth = zip(review.depths, zip(*review.shares.values(), strict=True), strict=True)
    columns = [numbers(whole(depth), row, percent, "Among the first") for depth, row in by_depth]
    return Table(data, [text("Ranked by", map(names.get, review.shares)), *columns])


def _figure(review: Review, by_chance: float, width: int) -> Plot:
    names = labels_in("examples")["rankings"]
    marks = {name: replace(_MARKS[name], label=names[name]) for name in review.shares}
    at_random = Mark(MUTED, "", label=labels_in("examples")["at_random"])
    layers: list[Layer] = [Line(*level(100 * by_chance), MUTED)]
    for name, mark in marks.items():
        shares = 100 * np.array(review.shares[name])
        layers += curve(range(len(shares)), shares, mark, 6)
    x = Axis("Examples reviewed, from the top", ticks=dict(enumerate(map(whole, review.depths))))
    y = Axis("Flawed (%)", 0, 105, grid=True)
    return plot(width, 200, layers, x, y, [*marks.values(), at_random])


REVIEW = Section("review", "examples/review.html.j2", _show, _compute, record=Review)
