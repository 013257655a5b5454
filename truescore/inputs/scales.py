"""Systems, subsets and sides are compared only on one metric and one scale.

These are errors and not warnings: a warning above a wrong ranking is a wrong ranking.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.errors import InputError, listing
from truescore.core.units import is_amount, is_cost, unit_of_score, words_of
from truescore.inputs.direction import Measure, refuse_unless_higher, way_of
from truescore.inputs.numbers import ends_at_five
from truescore.inputs.request import GOLD, VERDICT
from truescore.inputs.tables.column_names import is_correctness, is_metric, leaf
from truescore.inputs.verdicts import Verdicts

_FEWEST = 5  # values above zero, to tell a scale by
_LARGEST_SCALE = 100  # beyond percentages lies a run that diverged, and no other scale
_OTHER_UNIT = 300  # times as large, as milliseconds are against seconds


class Declared(Protocol):
    """The settings by which a user says what the scores are."""

    @property
    def lower_is_better(self) -> bool: ...
    @property
    def higher_is_better(self) -> bool: ...
    @property
    def range(self) -> tuple[float, float] | None: ...
    @property
    def unit(self) -> tuple[str, ...]: ...


def refuse_doubtful(verdicts: Verdicts, settings: Declared, *, is_gate: bool = False) -> None:
    """Whatever the data leaves in doubt, and the options do not settle."""
    where, alike = listing(verdicts.origin.files, 3), verdicts.reading.same_scale
    if not alike:
        _refuse_two_metrics(verdicts.measures)
    if not (settings.lower_is_better or settings.higher_is_better):
        refuse_unless_higher(verdicts.measures, are_verdicts=verdicts.are_verdicts)
    if settings.range:
        _refuse_ratings_outside(verdicts, settings.range, where)
        return
    if verdicts.doubt:
        raise InputError(verdicts.doubt)
    if alike or verdicts.are_verdicts:
        return
    names = [each.name or "" for each in verdicts.measures]
    systems = dict(zip(verdicts.judges, verdicts.scores, strict=True))
    unit = unit_of_score(verdicts.score_name, settings.unit, are_verdicts=False)
    is_spent = is_amount(unit) or any(map(is_cost, names))
    is_open = is_spent or any(way_of(name) != "higher" for name in names)
    if is_gate and is_open:
        _refuse_ratio(systems, where, _OTHER_UNIT)
    # Costs differ by any factor, and a loss may well lie on both sides of 1.
    if is_spent:
        return
    least = 10 if is_open else 1 if is_gate else 1.5
    refuse_two_scales(systems, where, least, np.inf if is_gate else _LARGEST_SCALE)
    if not is_open:
        _refuse_five_beside_ten(systems, where)
    if len(verdicts.subsets) > 1 and np.nanmax(verdicts.scores) > 1:
        order = np.argsort(verdicts.subset, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(verdicts.subset[order])) + 1)
        subsets = {
            name: verdicts.scores[:, at] for name, at in zip(verdicts.subsets, parts, strict=True)
        }
        refuse_two_scales(subsets, f"{where}, by subset", least, np.inf)
        if not is_open:
            _refuse_five_beside_ten(subsets, f"{where}, by subset")
        for name, scores in subsets.items():
            within = dict(zip(verdicts.judges, scores, strict=True))
            refuse_two_scales(within, f"{where}, subset {name!r}", least=10)


def refuse_two_scales(
    groups: Mapping[str, Floats], where: str, least: float = 1.5, most: float = _LARGEST_SCALE
) -> None:
    """Shares beside scores that mostly exceed `least`; or marks up to 10 beside percentages."""
    peaks = {name: np.fmax.reduce(each, axis=None, initial=0) for name, each in groups.items()}
    if max(peaks.values()) <= 1 or min(peaks.values()) > 10:
        return
    positive = {name: each[each > 0] for name, each in groups.items() if not (each < 0).any()}
    positive = {name: each for name, each in positive.items() if len(each) >= _FEWEST}
    shares = [n for n in positive if peaks[n] <= 1]
    if max(peaks.values()) <= 10 and not any((each < 1).any() for each in groups.values()):
        return  # a system may get the lowest mark throughout
    marks = [n for n, each in positive.items() if 1 < peaks[n] <= 10 and not (each * 2 % 1).any()]
    for small, floor, share in ((shares, least, 0.5), (marks, 10, 0.9)):
        for name in positive if small else ():
            if peaks[name] <= most and np.mean(positive[name] > floor) > share:
                raise _two_scales(where, groups, small[0], name)


def _refuse_five_beside_ten(groups: Mapping[str, Floats], where: str) -> None:
    """A weak system's marks out of ten thin out as they rise; marks out of five stop short."""
    peaks = {name: np.fmax.reduce(each, axis=None, initial=0) for name, each in groups.items()}
    five = next((n for n in groups if peaks[n] == 5 and ends_at_five(groups[n])), None)
    if five is None:
        return
    for name, each in groups.items():
        if 7 <= peaks[name] <= 10 and (each > 5).sum() > (each <= 5).sum() / 4:
            raise _two_scales(where, groups, five, name)


def _refuse_ratio(groups: Mapping[str, Floats], where: str, ratio: float) -> None:
    sizes = {name: np.median(each[each > 0]) for name, each in groups.items() if (each > 0).any()}
    if sizes and max(sizes.values()) > ratio * min(sizes.values()):
        small, *_, large = sorted(sizes, key=sizes.__getitem__)
        raise _two_scales(where, groups, small, large)


def _two_scales(where: str, groups: Mapping[str, Floats], small: str, large: str) -> InputError:
    def span(name: str) -> str:
        return f"from {np.nanmin(groups[name]):g} to {np.nanmax(groups[name]):g}"

    return InputError(
        f"{where}: the scores of {small!r} run {span(small)}, and those of {large!r} "
        f"{span(large)}. Put both on one scale. If they are on one, pass --same-scale, or declare "
        "it with --range LOW HIGH."
    )


def _refuse_two_metrics(measures: Sequence[Measure]) -> None:
    """A gap between two different metrics says nothing about the systems."""
    known = {key: each for each in reversed(measures) if (key := _metric(each.name or ""))}
    if len(known) > 1:
        other, one = list(known.values())[-2:]
        raise InputError(
            f"{one.place} is scored by {one.name!r}, and {other.place} by {other.name!r}. Choose "
            "a metric that both have with --score. If these are one metric, pass --same-scale."
        )


def _metric(name: str) -> str | None:
    """One spelling for each metric; None for a name such as `score`, which could be any."""
    if is_correctness(name):
        return "accuracy"
    if is_metric(name) or leaf(name) == "reward" or way_of(name) == "lower":
        return "".join(words_of(name.rpartition(".")[2])).removesuffix("score")
    return None


def _refuse_ratings_outside(verdicts: Verdicts, scale: tuple[float, float], where: str) -> None:
    """Under --gold the scores are of agreement, and the range is that of the ratings."""
    rows = verdicts.observations.by_repeat
    for key in (GOLD, VERDICT) if rows and GOLD in rows.numbers else ():
        assert rows
        values = rows.numbers[key]
        if len(outside := np.argwhere((values < scale[0]) | (values > scale[1]))):
            judge, example, _ = at = tuple(outside[0])
            whose = f"verdict of {verdicts.judges[judge]!r}" if key == VERDICT else "gold"
            raise InputError(
                f"{where}, example {verdicts.examples[example]!r}: the {whose} is {values[at]:g}, "
                f"outside --range {scale[0]:g} {scale[1]:g}. Give the whole scale, or if it "
                f"stands for no label, pass --no-score={values[at]:g}."
            )
