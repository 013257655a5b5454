"""Which examples broke, were fixed or are flaky? Results hold only their counts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.core.results import Record
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis, rows
from truescore.render.figures.layers import END, Area, Label, Layer, Mark, boxes
from truescore.render.figures.names import shortened
from truescore.render.figures.palette import GRID, ORANGE
from truescore.render.figures.plot import WIDE, Plot, plot
from truescore.render.numbers import whole
from truescore.render.tables.model import Table, deciding, fields_of, numbers, text
from truescore.sections import Section
from truescore.sections.history.core import HistoryResults
from truescore.sections.history.view import HistoryView
from truescore.stats.changes.shifts import can_convict, crowded_runs, varying

if TYPE_CHECKING:
    from truescore.sections.history.estimate import Track, Tracked

PATTERNS = ("broke", "fixed", "flaky", "steady")
BROKE, FIXED, FLAKY, STEADY = range(4)
_MOST_ROWS, _MOST_COLUMNS, _SHADES = 60, 200, 4


class Counts(Record):
    judge: str
    broke: int
    fixed: int
    flaky: int
    steady: int


class Turnover(Record):
    """Many examples changed at one step."""

    judge: str
    step: str
    broke: int
    fixed: int
    mean_held: bool  # no change of the score was found there


class Reversal(Record):
    """Examples that are back at their old scores since the last change, but not yet provably."""

    judge: str
    step: str  # of that change
    runs: int
    examples: int
    pattern: Literal["broke", "fixed"]  # which they still count as


class Patterns(Record):
    counts: list[Counts]
    reversals: list[Reversal] = []
    turnovers: list[Turnover]  # the largest first


@dataclass(frozen=True)
class Classified:
    """Each example of one system, by its latest shift."""

    pattern: Ints
    run: Ints  # the first after that shift, or -1
    before: Floats
    after: Floats


class Picture(TypedDict):
    """Some of one system's examples against its runs, in plain lists that a study may publish."""

    steps: list[str]
    names: list[str]
    pattern: list[int]
    edges: list[int]  # the first run of each column, and then the number of runs
    shades: list[list[int]]  # from 0 for the best score to _SHADES for the worst; -1 for none


def classify(track: Track, direction: int) -> Classified:
    shifts, series = track.found.shifts, track.series
    pattern = np.where(varying(series), FLAKY, STEADY)
    run, before = np.full(len(pattern), -1), series.example_means(slice(None))
    after = before.copy()
    latest = np.diff(shifts.example, append=-1) != 0
    at = shifts.example[latest]
    run[at], before[at], after[at] = shifts.run[latest], shifts.before[latest], shifts.after[latest]
    pattern[at] = np.where(direction * (after[at] - before[at]) < 0, BROKE, FIXED)
    return Classified(pattern, run, before, after)


def _compute(tracked: Tracked, results: HistoryResults) -> Patterns:
    settings, counts, turnovers = results.settings, [], []
    for track in tracked.tracks:
        tally = np.bincount(classify(track, settings.direction).pattern, minlength=4).tolist()
        counts.append(Counts(judge=track.judge, **dict(zip(PATTERNS, tally, strict=True))))
        shifts = track.found.shifts
        worse = settings.direction * (shifts.after - shifts.before) < 0
        for run in crowded_runs(shifts, len(track.steps), settings.alpha / len(tracked.tracks)):
            here = worse[shifts.run == run]
            turnovers.append(
                Turnover(
                    judge=track.judge,
                    step=track.steps[run],
                    broke=int(here.sum()),
                    fixed=int((~here).sum()),
                    mean_held=not any(c.earliest <= run <= c.latest for c in track.found.changes),
                )
            )
    return Patterns(
        counts=counts,
        reversals=[r for track in tracked.tracks if (r := _reversal(track, settings.direction))],
        turnovers=sorted(turnovers, key=lambda t: -t.broke - t.fixed),
    )


def _reversal(track: Track, direction: int) -> Reversal | None:
    """The score can show a change in fewer runs than any one example can."""
    if not track.found.changes or (change := track.found.changes[-1]).is_trend:
        return None
    found, since = classify(track, direction), track.series.scores[change.run :]
    undone = BROKE if direction * (change.after - change.before) > 0 else FIXED
    is_back = np.abs(since - found.before) < np.abs(since - found.after)
    always = (is_back == ~np.isnan(since)).all(axis=0) & is_back.any(axis=0)
    if not (examples := np.sum(always & (found.pattern == undone) & (found.run < change.run))):
        return None
    return Reversal(
        judge=track.judge,
        step=track.steps[change.run],
        runs=len(since),
        examples=int(examples),
        pattern="broke" if undone == BROKE else "fixed",
    )


def _pictures(tracked: Tracked, results: HistoryResults) -> dict[str, Picture]:
    return {track.judge: _picture(tracked, track) for track in tracked.tracks}


def _picture(tracked: Tracked, track: Track) -> Picture:
    """Each pattern gets its share of the rows, taken evenly from those that have it."""
    direction, scores = tracked.settings.direction, track.series.scores
    found = classify(track, direction)
    order = np.lexsort((direction * found.after, found.run, found.pattern))
    groups = [order[found.pattern[order] == each] for each in (BROKE, FIXED, FLAKY)]
    room, rows = _MOST_ROWS, []
    for at, group in enumerate(groups):
        kept_back = sum(min(len(later), _MOST_ROWS // 4) for later in groups[at + 1 :])
        taken = min(len(group), room - kept_back)
        rows += group[np.linspace(0, len(group) - 1, taken).round().astype(int)].tolist()
        room -= taken
    low, high = np.nanmin(scores), np.nanmax(scores)
    merit = (scores[:, rows].T - low) / (high - low or 1)
    failing, runs = 1 - merit if direction > 0 else merit, len(scores)
    edges = np.linspace(0, runs, min(runs, _MOST_COLUMNS) + 1).round().astype(int)
    counts = np.add.reduceat(~np.isnan(failing), edges[:-1], axis=1)
    sums = np.add.reduceat(np.nan_to_num(failing), edges[:-1], axis=1)
    shades = np.where(counts, np.rint(_SHADES * sums / np.maximum(counts, 1)), -1)
    return Picture(
        steps=track.steps,
        names=[tracked.history.verdicts.examples[at] for at in track.examples[rows]],
        pattern=found.pattern[rows].tolist(),
        edges=edges.tolist(),
        shades=shades.astype(int).tolist(),
    )


def show(view: HistoryView) -> Display:
    record, pictures = view.results[Patterns], view.examples.get("examples", {})
    totals = {key: sum(own) for key, own in fields_of(record.counts, *PATTERNS).items()}
    judge = next((s.judge for s in view.drawn if pictures and pictures[s.judge]["names"]), None)
    unnoticed = [turnover for turnover in record.turnovers if turnover.mean_held]
    findings = [Finding("finding", 40)] if totals["broke"] or totals["fixed"] else []
    alpha = view.results.settings.alpha / len(record.counts) / 2
    each = zip(view.tested, record.counts, strict=True)
    too_few = not findings and not any(can_convict(s.working_runs, c.flaky, alpha) for s, c in each)
    table = [show_table("patterns")]
    return Display(
        {
            "totals": totals,
            "too_few": too_few,
            "unnoticed": unnoticed,
            "pictured": judge,
            "rows": judge and len(pictures[judge]["names"]),
        },
        findings=findings,
        argument=[show_figure("examples")] if judge else table if view.is_several else [],
        evidence=table if judge and view.is_several else [],
        tables={"patterns": _table(view, record)},
        figures={"examples": partial(_figure, view, pictures[judge])} if judge else {},
        values={key: whole(total) for key, total in totals.items()},
        references=["fisher"],
    )


def _table(view: HistoryView, record: Patterns) -> Table:
    data: dict[str, list[Any]] = fields_of(record.counts, "judge", *PATTERNS)
    broke, *others = (numbers(key.capitalize(), data[key], whole) for key in PATTERNS)
    return Table(
        data,
        [
            *(view.judge_columns(data["judge"]) or [text("System", data["judge"])]),
            deciding(broke),
            *others,
        ],
    )


def _figure(view: HistoryView, picture: Picture, width: int) -> Plot:
    """Examples down and runs across. Each shade is one path, so the file stays small."""
    edges, patterns = np.array(picture["edges"]), np.array(picture["pattern"])
    shown, runs = len(patterns), edges[-1]
    # A row of paper parts the patterns.
    tops = np.arange(shown) + np.cumsum(np.diff(patterns, prepend=patterns[0]) > 0) * 0.8
    is_named = shown <= 16
    bad, good = ("Failed", "Passed") if view.results.data.are_verdicts else ("Worst", "Best")
    key = [Mark(ORANGE, "s", label=bad, dashes=""), Mark(GRID, "s", label=good, dashes="")]
    left = min(150, width // 3) if is_named else 16
    shades = np.array(picture["shades"])
    row, first = np.nonzero(np.diff(shades, prepend=-2))
    _, last = np.nonzero(np.diff(shades, append=-2))
    layers: list[Layer] = []
    for shade in np.unique(shades[shades >= 0]):
        own = shades[row, first] == shade
        top = tops[row[own]]
        stretches = boxes(edges[first[own]], edges[last[own] + 1], top, top + 0.86)
        layers.append(Area(*stretches, *((ORANGE, shade / _SHADES) if shade else (GRID, 1))))
    for pattern in np.unique(patterns):
        middle = tops[patterns == pattern].mean() + 0.43
        layers.append(Label(END, middle, PATTERNS[pattern], shift=(6, 0)))
    named = zip(tops + 0.43, picture["names"], strict=True) if is_named else ()
    y = rows(0, tops[-1] + 1, {place: shortened(name, left // 8) for place, name in named})
    ticks = np.unique(np.linspace(0, runs - 1, 5 if width >= WIDE else 2).round().astype(int))
    x = Axis(
        "", 0, runs, {at + 0.5: shortened(view.on_axis(picture["steps"][at]), 14) for at in ticks}
    )
    height = (tops[-1] + 1) * (18 if is_named else max(5, 288 / shown))
    return plot(width, height, layers, x, y, key, left=left, right=56, bottom=30)


EXAMPLES = Section(
    "examples", "history/patterns.html.j2", show, _compute, Patterns, "patterns", _pictures
)
