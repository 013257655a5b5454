"""Errors and intervals for a coefficient of agreement ("Coefficients" in docs/methods.md)."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from truescore.core.arrays import Floats
from truescore.stats import intervals
from truescore.stats.agreement.coefficients import Coefficient, kappa, spearman
from truescore.stats.agreement.influence import Linearised, Rows, linearise, rows_of
from truescore.stats.design import Design
from truescore.stats.guard import Guard, widen_scores
from truescore.stats.intervals import Estimates

# A rare class, or a judge that never errs or never varies, leaves cells of the table empty, and
# the plain error is then too small. As Agresti and Coull do, we add pseudo-examples.
_PSEUDO_EXAMPLES = 2
_PSEUDO_LEVELS = 7
_FEWEST_FROM_KURTOSIS = 10  # below that, the pseudo-examples do the widening


@dataclass(frozen=True)
class Measured:
    """Each judge's coefficient, with what comparing the judges needs."""

    linear: Linearised
    unguarded: Estimates
    correlations: Floats  # (J, J) of their errors
    guard: Guard  # its limits are those of a unit's mean pseudo-value

    def estimates(self, design: Design) -> Estimates:
        """The estimates that a page shows.

        Args:
            design: The one that they were measured under.

        Returns:
            Intervals within -1 and 1, widened for an unseen unit where the guard applies.
        """
        found, guard = self.unguarded, self.guard
        if guard.applies(design):
            limits = guard.lowest, guard.highest
            found = widen_scores(
                found, self.linear.pseudo_values, design, *limits, guard.weight(design)
            )
        return replace(found, low=np.maximum(found.low, -1.0), high=np.minimum(found.high, 1.0))


def measure_agreement(
    coefficient: Coefficient,
    verdicts: Floats,
    gold: Floats,
    design: Design,
    alpha: float,
    test: str = "guarded",
) -> Measured:
    """Each judge's coefficient, with its error and interval. Gold must vary.

    The interval spans two: Fisher's z, and a t interval with the pseudo-examples added.

    Args:
        coefficient: `kappa`, `weighted_kappa`, `spearman` or the like.
        verdicts, gold: (J, n, R) judges by examples by repeats; NaN where there is none.
        design: How the examples are weighed and grouped.
        alpha: One minus the confidence level.
        test: The value of `--test`.

    Returns:
        The estimates, and the guard for an unseen unit with gold like the rest, on which a judge
        is as wrong or as right as can be.
    """
    linear = linearise(coefficient, verdicts, gold, design)
    by_example = design.contributions(linear.pseudo_values)
    by_unit = design.by_unit(by_example)
    value, t = (
        linear.values,
        scipy.special.stdtrit(_degrees_of_freedom(by_unit, design), 1 - alpha / 2),
    )
    se = np.sqrt(by_unit**2 @ design.inflation)
    worth = intervals.effective_examples(design, (by_example**2).sum(1), (by_unit**2).sum(1))

    centre, unseen, lowest, highest = np.empty((4, len(value)))
    influence = np.empty(by_example.shape)
    for j, rows in enumerate(rows_of(verdicts, gold)):
        centre[j], influence[j], unseen[j], (lowest[j], highest[j]) = _with_pseudo_examples(
            coefficient, rows, design, worth[j]
        )
    smoothed = design.by_unit(design.contributions(influence))
    covariance = (smoothed * design.inflation) @ smoothed.T + np.diag(unseen)
    spread = np.sqrt(np.diag(covariance))

    inside = np.clip(value, -1 + 1e-12, 1 - 1e-12)
    half_width = t * se / (1 - inside**2)
    low = np.minimum.reduce([np.tanh(np.arctanh(inside) - half_width), centre - t * spread, value])
    high = np.maximum.reduce([np.tanh(np.arctanh(inside) + half_width), centre + t * spread, value])
    estimates = Estimates(value, se, np.maximum(low, -1.0), np.minimum(high, 1.0), 1 - alpha)
    seen = value[:, None] + by_unit / design.unit_weights
    guard = Guard(
        lowest=np.minimum(lowest, seen.min(axis=1)),
        highest=np.maximum(highest, seen.max(axis=1)),
        guessed=np.zeros(len(value), dtype=bool),
        declared=False,
        single_verdicts=coefficient is kappa and not any(map(_varies_by_repeat, (verdicts, gold))),
        test=test,
    )
    return Measured(
        linear, estimates, covariance / np.maximum(np.outer(spread, spread), 1e-300), guard
    )


def _varies_by_repeat(table: Floats) -> bool:
    return bool((np.fmin.reduce(table, axis=2) < np.fmax.reduce(table, axis=2)).any())


def _degrees_of_freedom(by_unit: Floats, design: Design) -> Floats:
    """An error that a few units carry is itself uncertain (Satterthwaite's rule, by kurtosis)."""
    shares = by_unit**2 / np.maximum((by_unit**2).sum(axis=1, keepdims=True), 1e-300)
    unevenness = np.maximum((shares**2).sum(axis=1) - 1 / design.units, 1e-12)
    return np.asarray(np.minimum(design.df, np.maximum(2 / unevenness, _FEWEST_FROM_KURTOSIS)))


def _with_pseudo_examples(
    coefficient: Coefficient, rows: Rows, design: Design, worth: float
) -> tuple[float, Floats, float, tuple[float, float]]:
    """The value, the real examples' influence, the variance added, and a unit's limits.

    The pseudo-examples are spread evenly over the table of verdicts against gold, so their
    influences tell the worst and the best verdict for each gold.
    """
    true = said = _spread_over(rows.gold)
    if coefficient is spearman:  # which lets a judge have a scale of its own
        said = _spread_over(rows.verdict)
        if len(said) == 1:
            said = np.array([-np.inf, said[0], np.inf])
    real, cells, part = (
        len(rows.gold),
        len(said) * len(true),
        _PSEUDO_EXAMPLES / (worth + _PSEUDO_EXAMPLES),
    )
    fit = coefficient(
        np.concatenate([rows.verdict, np.repeat(said, len(true))]),
        np.concatenate([rows.gold, np.tile(true, len(said))]),
        np.concatenate([rows.weights(design.weights) * (1 - part), np.full(cells, part / cells)]),
    )
    unseen = part * float(np.mean(fit.influence[real:] ** 2)) / (worth + _PSEUDO_EXAMPLES)
    table = fit.value + fit.influence[real:].reshape(len(said), len(true))
    nearest = np.searchsorted((true[1:] + true[:-1]) / 2, rows.gold)
    shares = np.bincount(nearest, rows.weights(design.weights), len(true))
    limits = float(table.min(axis=0) @ shares), float(table.max(axis=0) @ shares)
    return fit.value, rows.means(fit.influence[:real]) * (1 - part), unseen, limits


def _spread_over(values: Floats) -> Floats:
    levels = np.unique(values)
    if len(levels) <= _PSEUDO_LEVELS:
        return levels
    return levels.take(np.linspace(0, len(levels) - 1, _PSEUDO_LEVELS).round().astype(int))
