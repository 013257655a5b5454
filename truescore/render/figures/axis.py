"""An axis: its ends, its ticks, and how far along it a value lies."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from truescore.core.arrays import Floats
from truescore.render.figures.names import text_width
from truescore.render.figures.ticks import Ticks, log_ticks, round_ticks


@dataclass(frozen=True)
class Axis:
    """It runs from `start` at the left or the bottom. What is not given, `fitted` chooses."""

    title: str = ""
    start: float = math.nan
    end: float = math.nan
    ticks: Ticks | None = None
    steps: int = 0  # the most that round ticks may divide it into
    whole: bool = False  # round ticks are whole numbers
    log: bool = False
    grid: bool = False
    margin: float = 0.05  # beyond the values, as a share of their range
    of_names: bool = False  # it has no line, and its ticks are names
    slanted: bool = False  # its names

    def fitted(self, values: ArrayLike, steps: int, room: float = math.inf) -> Self:
        """With ends that hold the values, and few enough ticks to stand side by side in `room`."""
        known = self._straightened(np.append(values, [self.start, self.end]))
        known = known[np.isfinite(known)]
        low, high = (known.min(), known.max()) if known.size else (0, 1)
        size = max(abs(low), abs(high))
        beyond = self.margin * (high - low if high - low > 1e-12 * size else size or 1)
        ends = np.array([low - beyond, high + beyond])
        start, end = np.where(
            np.isnan([self.start, self.end]), 10**ends if self.log else ends, [self.start, self.end]
        ).tolist()
        axis = replace(self, start=start, end=end, steps=self.steps or steps)
        while self.ticks is None and axis.steps > 2 and axis._is_crowded(room):
            axis = replace(axis, steps=axis.steps - 1)
        return axis

    @cached_property
    def marked(self) -> Ticks:
        low, high = sorted([self.start, self.end])
        if self.ticks is not None:
            return {place: words for place, words in self.ticks.items() if low <= place <= high}
        if self.log:
            return log_ticks(low, high, self.steps)
        return round_ticks(low, high, self.steps, whole=self.whole)

    @property
    def widest(self) -> float:
        return max(map(text_width, self.marked.values()), default=0)

    def finite(self, values: ArrayLike) -> Floats:
        """What has no place on the axis, being infinite or below a log scale, goes to its end."""
        given = np.asarray(values, float)
        before = given <= (0 if self.log else -math.inf)
        return np.where(before, self.start, np.where(given == math.inf, self.end, given))

    def share(self, values: ArrayLike) -> Floats:
        """0 at the start, and 1 at the end."""
        start, end = self._straightened([self.start, self.end])
        along: Floats = (self._straightened(self.finite(values)) - start) / (end - start)
        return along

    def _straightened(self, values: ArrayLike) -> Floats:
        given = np.asarray(values, float)
        return np.log10(np.where(given > 0, given, math.nan)) if self.log else given

    def _is_crowded(self, room: float) -> bool:
        gaps = np.abs(np.diff(self.share(list(self.marked))))
        return bool((gaps * room < self.widest + 8).any())


def rows(top: float, bottom: float, names: Ticks | None = None) -> Axis:
    return Axis(start=bottom, end=top, ticks=names or {}, of_names=True)
