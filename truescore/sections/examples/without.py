"""Does it matter? The leaderboard without the suspects, or without a reviewed list."""

from dataclasses import replace

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.results import Record
from truescore.render.article import Display, Finding, show_table
from truescore.render.numbers import whole
from truescore.render.tables.model import Table, deciding, numbers, text
from truescore.sections import Section
from truescore.sections.examples.core import Audit, ExampleResults, ExamplesView
from truescore.stats.multiplicity import passes
from truescore.stats.pairs import Comparisons
from truescore.stats.ranks import verify_top

_ALL_OPEN_UP_TO, _OPEN_OTHERWISE = 15, 10


class Order(Record):
    """A leaderboard, with the judges in the order of `data.judges`."""

    scores: list[float]
    ranks: list[int]
    distinguishable: int  # pairs
    leads: bool  # the lead of the first over every other is more than luck


class Without(Record):
    removed: int
    whole: Order
    rest: Order


def _compute(audit: Audit, results: ExampleResults) -> Without | None:
    board = audit.board
    removed = audit.suspects if audit.listed is None else audit.listed
    kept, places = np.flatnonzero(~removed), range(len(board.judges))
    if not removed.any() or not (part := board.part(places, kept, board.screened.subset_weights)):
        return None

    def order(scores: Floats, compared: Comparisons) -> Order:
        settings, ranks = board.settings, board.ranks_under(scores)
        p = compared.p(settings.test)
        top = verify_top(-ranks.astype(float), compared.a, compared.b, p, 1, settings.alpha)
        return Order(
            scores=scores.tolist(),
            ranks=ranks.tolist(),
            distinguishable=int(passes(p, settings.correction, settings.alpha).sum()),
            leads=top.verified,
        )

    estimator = board.estimator
    return Without(
        removed=int(removed.sum()),
        whole=order(board.estimates.value, estimator.compare(board.whole.for_p_values())),
        rest=order(estimator.estimate(part).value, estimator.compare(part.for_p_values())),
    )


def _show(view: ExamplesView) -> Display | None:
    if not (found := view.results.find(Without)):
        return None
    judges, scale, before, after = view.results.data.judges, view.scale, found.whole, found.rest
    moves = [abs(a - b) for a, b in zip(before.ranks, after.ranks, strict=True)]
    gains = [b - a for a, b in zip(before.scores, after.scores, strict=True)]
    data: dict[str, list[object]] = {
        "judge": [*judges],
        "rank": [*before.ranks],
        "score": [*before.scores],
        "rank_without": [*after.ranks],
        "score_without": [*after.scores],
    }
    ranks = numbers("Rank without", after.ranks, whole)
    columns = [
        text(view.noun.capitalize(), judges),
        numbers(f"Score{scale.score_unit}", before.scores, scale.number),
        numbers(f"Score without{scale.score_unit}", after.scores, scale.number),
        deciding(replace(ranks, marks=["changed" if move else "" for move in moves])),
    ]
    long = len(judges) > _ALL_OPEN_UP_TO
    top = show_table("without", rows=range(_OPEN_OTHERWISE), name="top_without")
    return Display(
        facts={
            "moves": [move for move in moves if move],
            "gains": (min(gains), max(gains)),
            "leaders": [
                [judge for judge, rank in zip(judges, each.ranks, strict=True) if rank == 1]
                for each in (before, after)
            ],
            "pairs": len(judges) * (len(judges) - 1) // 2,
        },
        findings=[Finding("finding", 20)],
        argument=[top if long else show_table("without")],
        evidence=[show_table("without")] if long else [],
        tables={"without": Table(data, columns, before.ranks)},
        references=[view.results.settings.correction],
    )


WITHOUT = Section("without", "examples/without.html.j2", _show, _compute, record=Without)
