"""How do pass@k and pass^k move with k, and where do systems cross? For a leaderboard or a gate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from truescore.core.arrays import Ints, nan_as_none
from truescore.core.pass_rates import MEASURES, PassMeasure
from truescore.core.results import FloatOrNone, Record
from truescore.estimators.mean import MeanScore
from truescore.estimators.runs import mean_over_runs
from truescore.ranking.board import Board, sampling_of
from truescore.ranking.options import MeanSettings
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Area, Mark, band, curve
from truescore.render.figures.names import shortened
from truescore.render.figures.palette import BLUE, INK, MUTED, ORANGE
from truescore.render.figures.plot import WIDE, Plot, plot
from truescore.render.numbers import Scale, whole
from truescore.render.tables.model import Table, deciding, numbers, ranges, text
from truescore.sections import Section
from truescore.sections.comparison.core import ComparisonResults
from truescore.sections.comparison.view import ComparisonView
from truescore.sections.ranking.core import LeaderboardResults
from truescore.sections.ranking.view import LeaderboardView
from truescore.stats.crossings import Gaps, crossing_p, values_of_k
from truescore.stats.multiplicity import holm

if TYPE_CHECKING:
    from truescore.inputs.screening import Screened
    from truescore.sections.comparison.missing import Paired

_SEARCHED = 10  # the top systems among which crossings are looked for
_MARKS = (Mark(BLUE), Mark(ORANGE, "D"), Mark(INK, "s", False), Mark(MUTED, "^", False))
_SIGNS = {"pass-at": "pass@", "pass-all": "pass^"}


class Curve(Record):
    judge: int
    measure: PassMeasure
    k: list[int]
    score: list[float]
    low: list[FloatOrNone]
    high: list[FloatOrNone]


class Crossing(Record):
    """`falls` is the better at k = 1, and `rises` from `k` on. The leads are at the two ends."""

    measure: PassMeasure
    falls: int
    rises: int
    k: int
    first_lead: float
    last_lead: float
    p_adjusted: float
    is_real: bool


class PassCurves(Record):
    curves: list[Curve]
    searched: list[int]  # the places among which crossings were looked for
    last_k: int  # the largest that all of those reach
    crossings: list[Crossing]  # the clearest first


@dataclass(frozen=True)
class _Samples:
    screened: Screened
    order: Ints  # each place's row
    settings: MeanSettings

    def mean(self, measure: PassMeasure, k: int, places: Ints) -> MeanScore:
        assert self.screened.observations.tallies
        tallies = self.screened.observations.tallies.take((self.order[places],))
        mean = MeanScore(
            tallies.rates(measure, k),
            verdicts=True,
            repeated=True,
            sampling=sampling_of(self.screened),
            test=self.settings.test,
            alpha=self.settings.alpha,
        )
        has_runs = self.screened.observations.runs
        return mean_over_runs(mean, tallies.by_run(measure, k) if has_runs else None)


def _trace(samples: _Samples, lower_is_better: bool) -> PassCurves | None:
    if not (tallies := samples.screened.observations.tallies):
        return None
    tries = tallies.tries[samples.order]
    most = np.where(tries > 0, tries, tries.max()).min(axis=(1, 2))
    if not len(searched := np.flatnonzero(most > 1)[:_SEARCHED]):
        return None
    last_k = int(most[searched].min())
    points = sorted({*values_of_k(int(most.max())), last_k, tallies.k})
    curves = [curve for measure in MEASURES for curve in _curves(samples, measure, points, most)]
    crossings = _crossings(samples, curves, searched, last_k, -1 if lower_is_better else 1)
    return PassCurves(
        curves=sorted(curves, key=lambda curve: curve.judge),
        searched=searched.tolist(),
        last_k=last_k,
        crossings=sorted(crossings, key=lambda each: (each.p_adjusted, -each.last_lead)),
    )


def _curves(
    samples: _Samples, measure: PassMeasure, points: list[int], most: Ints
) -> Iterator[Curve]:
    """Each system's curve ends at the fewest samples that it has of any example."""
    table = np.full((3, len(most), len(points)), np.nan)
    for at, k in enumerate(points):
        places = np.flatnonzero(most >= k)
        found = samples.mean(measure, k, places).estimate()
        table[:, places, at] = found.value, found.low, found.high
    for judge, reach in enumerate(np.searchsorted(points, most, side="right")):
        score, low, high = table[:, judge, :reach]
        yield Curve(
            judge=judge,
            measure=measure,
            k=points[:reach],
            score=score.tolist(),
            low=nan_as_none(low),
            high=nan_as_none(high),
        )


def _crossings(
    samples: _Samples, curves: list[Curve], places: Ints, last_k: int, direction: int
) -> Iterator[Crossing]:
    """All pairs under both measures are one family."""

    def gaps(measure: PassMeasure, k: int) -> Gaps:
        mean = samples.mean(measure, k, places)
        found = mean.compare(mean.whole.for_p_values())
        return Gaps(direction * found.gap, found.p(mean.test))

    scores = {
        (c.measure, c.judge): np.array(c.score[: c.k.index(last_k) + 1])
        for c in curves
        if c.judge in places
    }
    points = next(curve.k for curve in curves if curve.judge == places[0])
    a, b = (places[side] for side in np.triu_indices(len(places), 1))
    paths = (
        np.array(
            [[scores[m, i] - scores[m, j] for i, j in zip(a, b, strict=True)] for m in MEASURES]
        ).round(12)
        * direction
    )
    if not len(a) or not (reverses := paths[:, :, 0] * paths[:, :, -1] < 0).any():
        return
    first, p = gaps("pass-at", 1), np.ones(reverses.shape)
    for m in np.flatnonzero(reverses.any(axis=1)):
        p[m] = crossing_p(first, gaps(MEASURES[m], last_k))
    adjusted = holm(p.ravel()).reshape(p.shape)
    for m, pair in np.argwhere(reverses):
        path = paths[m, pair]
        falls, rises = (a[pair], b[pair]) if path[0] > 0 else (b[pair], a[pair])
        yield Crossing(
            measure=MEASURES[m],
            falls=falls,
            rises=rises,
            k=points[np.flatnonzero(path * path[-1] <= 0)[-1] + 1],
            first_lead=abs(path[0]),
            last_lead=abs(path[-1]),
            p_adjusted=adjusted[m, pair],
            is_real=bool(adjusted[m, pair] <= samples.settings.alpha),
        )


def _of_leaderboard(board: Board, results: LeaderboardResults) -> PassCurves | None:
    if not board.estimator.is_mean or results.reading.correct_by:
        return None
    samples = _Samples(board.screened, board.order, board.settings)
    return _trace(samples, board.settings.lower_is_better)


def _of_gate(paired: Paired, results: ComparisonResults) -> PassCurves | None:
    if results.settings.sequential:  # its tests allow for one look
        return None
    samples = _Samples(paired.screened, np.arange(2), results.settings)
    return _trace(samples, results.settings.lower_is_better)


def _display(
    found: PassCurves | None, names: Sequence[str], noun: str, scale: Scale, asked: bool
) -> Display | None:
    if not found:
        return None
    clearest = found.crossings[0] if found.crossings else None
    named = [clearest.falls, clearest.rises] if clearest else []
    drawn = sorted(list(dict.fromkeys([*named, *found.searched]))[: len(_MARKS)])
    real = [each for each in found.crossings if each.is_real]
    is_open = asked or bool(real)
    figure, table = show_figure("pass_curves"), show_table("pass_curves")
    return Display(
        facts={
            "found": found,
            "names": names,
            "drawn": drawn,
            "clearest": clearest,
            "real": real,
            "signs": _SIGNS,
            "is_open": is_open,
        },
        place="open" if is_open else "folded",
        findings=[Finding("finding", 45)] if real else [],
        argument=[figure] if is_open else [],
        evidence=[table] if is_open else [figure, table],
        tables={"pass_curves": _table(found, names, noun, scale, drawn)},
        figures={"pass_curves": partial(_figure, found, names, scale, drawn)},
        references=["chen", "yao"],
    )


def _table(
    found: PassCurves, names: Sequence[str], noun: str, scale: Scale, drawn: list[int]
) -> Table:
    curves = [curve for curve in found.curves for _ in curve.k]
    points = {
        key: [value for curve in found.curves for value in getattr(curve, key)]
        for key in ("k", "score", "low", "high")
    }
    judges = [names[curve.judge] for curve in curves]
    labels = [f"{_SIGNS[c.measure]}{whole(k)}" for c, k in zip(curves, points["k"], strict=True)]
    columns = [
        text(noun, judges),
        text("Measure", labels),
        deciding(numbers(f"Score{scale.score_unit}", points["score"], scale.number)),
        ranges(f"{scale.level} interval", points["low"], points["high"], scale.interval),
    ]
    table = Table({"judge": judges, "measure": [c.measure for c in curves], **points}, columns)
    return table.only([row for row, curve in enumerate(curves) if curve.judge in drawn])


def _figure(
    found: PassCurves, names: Sequence[str], scale: Scale, drawn: list[int], width: int
) -> Plot:
    marks = {
        judge: replace(mark, label=shortened(names[judge], 34))
        for judge, mark in zip(drawn, _MARKS, strict=False)
    }
    curves = [each for each in found.curves if each.judge in marks]
    bands, lines = [], []
    for each in curves:
        mark = replace(marks[each.judge], dashes="-" if each.measure == "pass-at" else "--")
        score, low, high = scale.factor * np.array([each.score, each.low, each.high], float)
        lines += curve(each.k, score, mark, 5)
        if len(marks) <= 2:
            bands.append(Area(*band(each.k, low, high), mark.colour, 0.12))
    ticks = max((each.k for each in curves), key=len)
    if log := ticks[-1] > len(ticks):
        leading = (1, 2, 5) if ticks[-1] <= 100 else (1,)
        ticks = [k for k in ticks if k / 10 ** (len(str(k)) - 1) in leading]
    x = Axis("k", ticks={k: whole(k) for k in ticks}, log=log, grid=True)
    y = Axis(f"pass^k (dashed), pass@k{scale.score_unit}", grid=True)
    return plot(width, 300 if width >= WIDE else 250, [*bands, *lines], x, y, list(marks.values()))


def _show_leaderboard(view: LeaderboardView) -> Display | None:
    results, noun = view.results, view.terms.noun.capitalize()
    names = [row.judge for row in results.leaderboard]
    return _display(results.find(PassCurves), names, noun, view.scale, bool(results.reading.passes))


def _show_gate(view: ComparisonView) -> Display | None:
    found, asked = view.results.find(PassCurves), bool(view.results.reading.passes)
    return _display(found, ["baseline", "candidate"], "Side", view.scale, asked)


_section: Callable[..., Section] = partial(
    Section, "pass-curves", "common/pass_curves.html.j2", record=PassCurves
)
PASS_CURVES = _section(_show_leaderboard, _of_leaderboard)
GATE_PASS_CURVES = _section(_show_gate, _of_gate)
