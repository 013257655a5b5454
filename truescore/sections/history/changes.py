"""Did the score change, and when?"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from truescore.core.arrays import Floats
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import END, Area, Dots, Label, Layer, Line, Mark, boxes
from truescore.render.figures.names import shortened
from truescore.render.figures.palette import BLUE, GRID, INK, MUTED, ORANGE
from truescore.render.figures.plot import WIDE, Plot, stacked
from truescore.render.figures.ticks import date_ticks
from truescore.render.numbers import whole
from truescore.render.tables.model import Table, deciding, fields_of, numbers, ranges, text
from truescore.sections import Section
from truescore.sections.history.core import System
from truescore.sections.history.view import HistoryView
from truescore.stats.changes.search import FEWEST_FOR_DAYS

_MOST_OPEN, _MOST_RUNS = 8, 60  # rows on the page
_FEW_RUNS = 6  # a level that rests on fewer is quoted with their number
_SHRUNK = 0.9  # a last run with a smaller share of the examples may have been cut short
_MOST_SQUEEZED = 2  # times, by which one scale for all panels may flatten any of them
_MARKS = {
    "run": Mark(MUTED, label="A run", dashes=""),
    "level": Mark(INK, "", label="Mean"),
    "worse": Mark(ORANGE, "v", label="Worse", dashes=""),
    "better": Mark(BLUE, "^", label="Better", dashes=""),
    "outage": Mark(GRID, "s", label="Outage", dashes=""),
}


def show(view: HistoryView) -> Display:
    results, changes = view.results, view.results.changes
    largest = sorted(range(len(changes)), key=lambda at: -abs(changes[at].gap))
    outages = sum(sum(system.outage) for system in results.systems)
    runs, (first, *_, last) = sum(len(system.step) for system in results.systems), results.steps
    changed = [system for system in view.tested if results.changes_of(system)]
    current = [s for s in view.tested if s.step[-1] == last and not s.outage[-1]]
    is_long = len(changes) > _MOST_OPEN
    tables = {"changes": _changes(view), "runs": _runs(view)}
    shown = show_table("changes", rows=sorted(largest[:_MOST_OPEN]), name="largest")
    stopped = [
        (failure, system.outage[system.step.index(failure.step) :].count(True))
        for system in results.systems
        for failure in results.failures
        if (failure.judge, failure.cause) == (system.judge, "outage")
    ]
    findings = [Finding("finding", 20, figure="history")]
    if view.together:
        findings.append(Finding("moved_together", 15, figure="history"))
    if stopped and results.settings.fail_on == "never":  # or else the gate says it
        findings.append(Finding("still_out", 25))
    return Display(
        {
            "runs": runs,
            "outages": outages,
            "first": first,
            "last": last,
            "short": [s for s in changed if s.working_runs < FEWEST_FOR_DAYS],
            "fewest_for_days": FEWEST_FOR_DAYS,
            "shrunk": [s for s in current if s.n[-1] < _SHRUNK * s.n[-2]],
            "most_open": _MOST_OPEN,
            "few_runs": _FEW_RUNS,
            "stopped": sorted(stopped, key=lambda each: -each[1]),
            "one_scale": _common_range(view) is not None,
        },
        findings=findings,
        argument=[
            show_figure("history"),
            *([shown if is_long else show_table("changes")] if changes else []),
        ],
        evidence=[*([show_table("changes")] if is_long else []), show_table("runs")],
        tables=tables if changes else dict(reversed(tables.items())),  # a notebook shows the first
        figures={"history": partial(_figure, view)},
        values={
            "runs": whole(runs),
            "systems": whole(len(results.systems)),
            "changes": whole(len(changes)),
            "outages": whole(outages),
            "first_step": view.in_prose(first),
            "last_step": view.in_prose(last),
        },
        references=["olshen", "hajek", "hotelling", "siegmund"],
        terminal=view.gist,
    )


def _changes(view: HistoryView) -> Table:
    changes, scale = view.results.changes, view.scale
    steps = fields_of(changes, "step", "earliest", "latest")
    data: dict[str, list[Any]] = {
        **fields_of(changes, "judge"),
        **{key: view.cells(own) for key, own in steps.items()},
        **fields_of(changes, "before", "after", "gap", "p_adjusted", "shape"),
    }
    spans = [
        "—" if c.earliest == c.latest else f"{view.short(c.earliest)} to {view.short(c.latest)}"
        for c in changes
    ]
    after = [view.runs_after(c) if c.shape == "step" else None for c in changes]
    columns = [
        *view.judge_columns(data["judge"]),
        deciding(view.step_column("From", steps["step"])),
        *([text("Shape", data["shape"])] if "trend" in data["shape"] else []),
        replace(view.step_column("Range", steps["earliest"]), cells=spans),
        numbers(f"Before{scale.score_unit}", data["before"], scale.number),
        numbers(f"After{scale.score_unit}", data["after"], scale.number),
        deciding(numbers(f"Gap{scale.gap_unit}", data["gap"], scale.gap)),
        numbers("Runs after", after, lambda runs: "" if runs is None else whole(runs)),
        numbers("Adjusted p", data["p_adjusted"], scale.p),
    ]
    return Table(data, columns)


def _runs(view: HistoryView) -> Table:
    systems, scale = view.results.systems, view.scale
    data: dict[str, list[Any]] = {"judge": [s.judge for s in systems for _ in s.step]}
    for key in ("step", "score", "low", "high", "n", "outage", "adjusted"):
        data[key] = [value for system in systems for value in getattr(system, key)]
    latest = sorted(range(len(data["step"])), key=lambda row: view.results.steps[data["step"][row]])
    shown = {key: [own[row] for row in latest[-_MOST_RUNS:]] for key, own in data.items()}
    columns = [
        view.step_column("Run", shown["step"]),
        *view.judge_columns(shown["judge"]),
        deciding(numbers(f"Score{scale.score_unit}", shown["score"], scale.number)),
        ranges(f"{scale.level} interval", shown["low"], shown["high"], scale.interval),
        numbers("n", shown["n"], whole),
    ]
    if any(shown["outage"]):
        columns.append(text("Outage", ["yes" if each else "" for each in shown["outage"]]))
    return Table(data | {"step": view.cells(data["step"])}, columns)


def _common_range(view: HistoryView) -> tuple[float, float] | None:
    """Of the scores in all the panels, unless it would hide the changes in one."""
    scores = [[s for s in system.adjusted if s is not None] for system in view.drawn]
    low, high = min(map(min, scores)), max(map(max, scores))
    fits = all(high - low <= _MOST_SQUEEZED * np.ptp(own) for own in scores if np.ptp(own))
    return (low, high) if fits else None


def _figure(view: HistoryView, width: int) -> Plot:
    """A panel for each system, on one axis of time."""
    results, systems = view.results, view.drawn
    worse = {change.worse for system in systems for change in results.changes_of(system)}
    wanted = {"worse": True in worse, "better": False in worse}
    wanted["outage"] = any(any(system.outage) for system in systems)
    key = [mark for name, mark in _MARKS.items() if wanted.get(name, True)]
    height, heading = (230, 0) if not view.is_several else (125, 30)
    x = _time_axis(view, width)
    unworded = replace(x, title="", ticks=dict.fromkeys(x.marked, ""))
    panels = []
    for system in systems:
        layers, y = _panel(view, system, width)
        panels.append((layers, x if system is systems[-1] else unworded, y))
    return stacked(width, height, panels, key, heading=heading, left=58)


def _panel(view: HistoryView, system: System, width: int) -> tuple[list[Layer], Axis]:
    place, factor = view.results.steps, view.scale.factor
    x, outage = np.array([place[step] for step in system.step]), np.array(system.outage)
    score, fitted = (
        factor * np.array(own, float)[~outage] for own in (system.adjusted, system.fitted)
    )
    y = _score_axis(view, np.r_[score, fitted])
    working = x[~outage]
    starts, stops = np.flatnonzero(np.diff(np.r_[False, outage, False])).reshape(-1, 2).T
    layers: list[Layer] = [
        Area(*boxes(x[starts], x[stops - 1]), GRID, edge=2),  # a row of marks would read as a score
        Dots(working, score, _MARKS["run"], float(np.clip(width / len(x) / 2, 2, 5)) - 1),
    ]
    breaks = (np.flatnonzero(np.diff(working) > view.long_pause) + 1).tolist()
    for change in view.results.changes_of(system):
        mark = _MARKS["worse" if change.worse else "better"]
        first, at, last = np.searchsorted(
            working, [place[s] for s in (change.earliest, change.step, change.latest)]
        )
        middle = working[[first - 1, last] if change.shape == "trend" else [at - 1, at]].mean()
        layers.append(Area(*boxes(working[first - 1], working[last]), mark.colour, 0.16))
        layers.append(Dots(middle, y.start + 0.94 * (y.end - y.start), mark, 8))
        breaks += [at] if change.shape == "step" else []
    breaks = sorted(set(breaks))
    for xs, ys in zip(np.split(working, breaks), np.split(fitted, breaks), strict=True):
        layers.append(Dots(xs, ys, Mark(INK, "_")) if len(xs) == 1 else Line(xs, ys, INK, 1.6))
    if view.is_several:
        layers.append(Label(-END, END, shortened(system.judge, width // 9), shift=(0, -11)))
    return layers, y


def _score_axis(view: HistoryView, scores: Floats) -> Axis:
    shown = np.r_[scores, view.scale.factor * np.array(_common_range(view) or ())]
    axis = Axis(f"Score{view.scale.score_unit}", grid=True, margin=0.08)
    axis = axis.fitted(shown, 4 if view.is_several else 6)
    axis = replace(axis, end=axis.end + 0.1 * (axis.end - axis.start))  # room for changes' marks
    if view.scale.percent:
        return replace(axis, ticks={y: words for y, words in axis.marked.items() if 0 <= y <= 100})
    return axis


def _time_axis(view: HistoryView, width: int) -> Axis:
    results, most = view.results, 6 if width >= WIDE else 3
    data, places = results.data, results.steps
    drawn = [places[step] for system in view.drawn for step in system.step]
    title = data.step_name.replace("_", " ").capitalize() or "Run"
    axis = Axis(title, margin=0.02, whole=all(place % 1 == 0 for place in places.values()))
    axis = axis.fitted(drawn, most, width - 74)
    if data.step_kind == "number":
        return axis
    if data.step_kind == "date":
        return replace(axis, title="", ticks=date_ticks(axis.start, axis.end, most))
    steps = [step for step, place in places.items() if axis.start <= place <= axis.end]
    steps = steps[:: -(-len(steps) // most)]
    return replace(axis, ticks={places[step]: shortened(step, 12) for step in steps})


CHANGES = Section("history", "history/changes.html.j2", show)
