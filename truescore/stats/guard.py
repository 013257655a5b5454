"""The unseen unit that Gaffke's test allows for: how bad it can be, and how heavy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats.design import Design, row_blocks
from truescore.stats.differences import pair_differences
from truescore.stats.intervals import Estimates
from truescore.stats.worst_case import worst_case_interval

LimitSource = Literal["declared", "fractions", "guessed"]
_HEAVIEST_TAIL = 0.5  # past it the variance is infinite, and no plan holds


@dataclass(frozen=True)
class Guard:
    """Planned once for a whole table, so that a small part of it is not judged by itself."""

    lowest: Floats  # (J,) the limits of each system's scores
    highest: Floats
    guessed: Bools  # (J,)
    declared: bool
    single_verdicts: bool  # every score is one verdict: 0, 1 or a tie
    test: str

    @property
    def source(self) -> LimitSource:
        """Where the limits come from; "guessed" if they are a guess for any system."""
        if self.declared:
            return "declared"
        return "guessed" if self.guessed.any() else "fractions"

    def is_needless(self, design: Design) -> bool:
        """Whether no unit can differ by much more than those seen, so that `guarded` omits it.

        Args:
            design: How the examples are weighed and grouped.

        Returns:
            True for pooled, unclustered verdicts.
        """
        return self.single_verdicts and design.plain

    def applies(self, design: Design) -> bool:
        """Whether the chosen test takes Gaffke's, and intervals are widened to match.

        Args:
            design: How the examples are weighed and grouped.

        Returns:
            True under `worst-case`, and under `guarded` unless it is needless.
        """
        needed = self.test == "guarded" and not self.is_needless(design)
        return needed or self.test == "worst-case"

    def weight(self, design: Design) -> float:
        """How much the unseen unit weighs under the chosen test.

        Args:
            design: How the examples are weighed and grouped.

        Returns:
            The heaviest unit's weight under `worst-case`, and else the design's `unseen_weight`.
        """
        return heaviest_weight(design) if self.test == "worst-case" else design.unseen_weight

    def among(self, systems: Sequence[int] | Ints) -> "Guard":
        """The guard for comparing only some rows, on any of the examples.

        Args:
            systems: The rows' positions, in their new order.

        Returns:
            Their limits, from the whole table.
        """
        rows = np.asarray(systems)
        return replace(
            self, lowest=self.lowest[rows], highest=self.highest[rows], guessed=self.guessed[rows]
        )

    def limits(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        """How far apart two systems' scores could be on one more example.

        Args:
            a, b: (pairs,) the rows of each pair.

        Returns:
            The least and the most of a's score minus b's, each (pairs,).
        """
        return self.lowest[a] - self.highest[b], self.highest[a] - self.lowest[b]


def heaviest_weight(design: Design) -> float:
    """The largest weight of a unit.

    Args:
        design: How the examples are weighed and grouped.

    Returns:
        Exactly 1/G if the units differ only by rounding.
    """
    heaviest = float(design.unit_weights.max())
    return heaviest if heaviest * design.units > 1 + 1e-9 else 1 / design.units


def plan_guard(
    scores: Floats,
    *,
    verdicts: bool,
    repeated: bool = False,
    test: str = "guarded",
    score_range: tuple[float, float] | None = None,
    amounts: bool = False,
) -> Guard:
    """Find the limits with which Gaffke's (2005) test guards a table.

    Each system's come from its own scores, so that no other's scale has a say.

    Args:
        scores: (J, n) judges by examples.
        verdicts: The scores are 0, 1/2, 1 or averages of them.
        repeated: They are averages of repeats, so that a 1/2 is no tie.
        test: The value of `--test`.
        score_range: The declared limits of any possible score.
        amounts: The scores have a unit, as costs do, and are never taken for fractions.

    Returns:
        The guard for all of the table's scores and comparisons.
    """
    lowest, highest = scores.min(axis=1), scores.max(axis=1)
    guessed = np.zeros(len(scores), dtype=bool)
    if score_range is not None:
        lowest, highest = np.minimum(lowest, score_range[0]), np.maximum(highest, score_range[1])
    else:
        guessed = (lowest < 0) | (highest > 1) | amounts
        lowest, highest = np.where(guessed, lowest, 0.0), np.where(guessed, highest, 1.0)
        for row in np.flatnonzero(guessed):
            lowest[row], highest[row] = _guess_limits(scores[row])
    single = verdicts and _are_multiples(scores, 1.0 if repeated else 0.5)
    return Guard(lowest, highest, guessed, score_range is not None, single, test)


def _guess_limits(scores: Floats) -> tuple[float, float]:
    """The next record is likely to lie on the long side, well past the last."""
    lowest, highest = float(scores.min()), float(scores.max())
    excess = highest + lowest - 2 * float(np.median(scores))
    floor = 0.0 if lowest >= 0 else -np.inf
    return max(lowest + min(excess, 0.0), floor), highest + max(excess, 0.0)


def limits_in_more(scores: Floats, times: float) -> tuple[float, float]:
    """The limits that would be guessed from a larger sample, whose records lie further out.

    Each tail is extended as a power law, by the index of Hill (1975) and the rule of Weissman
    (1978). Scores that pile up at an end stay there.

    Args:
        scores: (n,) one system's.
        times: How many times larger the sample is.

    Returns:
        The lowest and highest score.
    """
    median, ordered = float(np.median(scores)), np.sort(scores)
    kept = max(2, int(np.sqrt(len(scores))))

    def record(distances: Floats) -> float:
        top = distances[-kept - 1 :]
        if top[0] <= 0 or top[-1] == top[-2]:
            return float(top[-1])
        index = min(np.log(top[1:] / top[0]).mean(), _HEAVIEST_TAIL)
        return float(max(top[-1], top[0] * (kept * max(times, 1)) ** index))

    lowest, highest = median - record(median - ordered[::-1]), median + record(ordered - median)
    floor = 0.0 if ordered[0] >= 0 else -np.inf
    return _guess_limits(np.array([max(lowest, floor), median, highest]))


def _are_multiples(verdicts: Floats, step: float) -> bool:
    blocks = (verdicts[rows] for rows in row_blocks(verdicts))
    return all(((block == 0) | (block == 1) | (block == step)).all() for block in blocks)


def widen_scores(
    found: Estimates, scores: Floats, design: Design, lowest: Floats, highest: Floats, weight: float
) -> Estimates:
    """Make each score's interval hold every mean that Gaffke's (2005) test would not reject.

    Args:
        found: The estimates of `scores`.
        scores: (J, n) judges by examples.
        design: How the examples are weighed and grouped.
        lowest, highest: (J,) the limits of each judge's scores.
        weight: Of the unseen unit.

    Returns:
        The same estimates, with intervals that are no narrower.
    """
    low, high = found.low.copy(), found.high.copy()
    for block in row_blocks(scores):
        rows = np.arange(len(scores))[block]
        # A score is its gap to a row of zeros, and gaps have their equal units counted.
        table = np.vstack([scores[block], np.zeros(scores.shape[1])])
        zeros = np.full(len(rows), len(rows))
        for units in pair_differences(table, design, np.arange(len(rows)), zeros):
            at = rows[units.pairs]
            ends = worst_case_interval(
                units.weighted,
                units.counts,
                units.unit_weights,
                limits=(lowest[at], highest[at]),
                weight=weight,
                alpha=1 - found.level,
            )
            low[at], high[at] = np.fmin(low[at], ends[0]), np.fmax(high[at], ends[1])
    return replace(found, low=low, high=high)
