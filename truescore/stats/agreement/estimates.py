"""Errors, intervals and paired tests for a coefficient of agreement, which is no mean.

Arrays of verdicts and gold are (J, n, R): judges by examples by repeats, NaN where there is none.
An example's weight is shared equally among its repeats. Its pseudo-value is the coefficient plus
its influence, and the weighted mean of those is the coefficient: the machinery for means applies.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from truescore.core.arrays import Floats, Ints
from truescore.stats import intervals, tails
from truescore.stats.agreement.coefficients import Coefficient, spearman
from truescore.stats.design import Design
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons, compare_all, compare_each

# A rare class, or a judge that never errs or never varies, leaves cells of the table empty, and
# the plain error is then too small. As Agresti and Coull do, we add imagined examples.
IMAGINED = 2
_IMAGINED_LEVELS = 7
_FEWEST_FROM_KURTOSIS = 10  # below that, the imagined examples do the widening
_BATCH_CELLS = 400_000


@dataclass(frozen=True)
class Linearised:
    """A coefficient for each judge, and what each example adds to it. Arrays are (J, n)."""

    values: Floats  # (J,)
    pseudo_values: Floats
    loss: Floats
    chance_loss: Floats


def agreement_values(
    coefficient: Coefficient, verdicts: Floats, gold: Floats, weights: Floats
) -> Floats:
    """Each judge's coefficient, with a weight for each example."""
    fits = (coefficient(r.verdict, r.gold, r.weights(weights)) for r in _rows(verdicts, gold))
    return np.array([fit.value for fit in fits])


def linearise(
    coefficient: Coefficient, verdicts: Floats, gold: Floats, design: Design
) -> Linearised:
    values, by_example = np.empty(len(verdicts)), np.empty((3, *verdicts.shape[:2]))
    for j, rows in enumerate(_rows(verdicts, gold)):
        fit = coefficient(rows.verdict, rows.gold, rows.weights(design.weights))
        values[j] = fit.value
        by_example[:, j] = [rows.means(x) for x in (fit.influence, fit.loss, fit.chance_loss)]
    return Linearised(values, values[:, None] + by_example[0], by_example[1], by_example[2])


def estimate_agreement(
    coefficient: Coefficient, verdicts: Floats, gold: Floats, design: Design, alpha: float
) -> Estimates:
    """Each judge's coefficient, with an interval inside -1 to 1. Gold must vary."""
    linear = linearise(coefficient, verdicts, gold, design)
    return _estimate(coefficient, verdicts, gold, linear, design, alpha)[0]


def compare_agreement(
    coefficient: Coefficient,
    verdicts: Floats,
    gold: Floats,
    design: Design,
    *,
    alpha: float,
    percentile: bool = False,
    advance: Callable[[int], None] | None = None,
) -> Comparisons:
    """Every pair's gap in the coefficient. Where gold never varies it is NaN, and p is 1."""
    if (np.nanmin(gold, axis=(1, 2)) == np.nanmax(gold, axis=(1, 2))).any():
        level = compare_all(np.zeros(gold.shape[:2]), design, verdicts=True, alpha=alpha)
        nothing = np.full(len(level.gap), np.nan)
        return replace(level, gap=nothing, se=nothing, low=nothing, high=nothing)
    return compare_tables(
        coefficient,
        verdicts[None],
        gold[None],
        design,
        alpha=alpha,
        percentile=percentile,
        advance=advance,
    )[0][1]


def compare_tables(
    coefficient: Coefficient,
    verdicts: Floats,
    gold: Floats,
    design: Design,
    *,
    alpha: float,
    percentile: bool = False,
    advance: Callable[[int], None] | None = None,
) -> list[tuple[Estimates, Comparisons]]:
    """The scores and pairs of each of several (J, n, R) tables, in all of which gold varies.

    A gap's interval is built from the two judges' own and their correlation (Zou 2007), unless
    `percentile` keeps the bootstrap's.
    """
    tables, judges, examples = verdicts.shape[:3]
    verdicts, gold = (each.reshape(tables * judges, examples, -1) for each in (verdicts, gold))
    linear = linearise(coefficient, verdicts, gold, design)
    own, correlation = _estimate(coefficient, verdicts, gold, linear, design, alpha)
    compared = compare_each(
        linear.pseudo_values.reshape(tables, judges, examples),
        design,
        verdicts=False,
        alpha=alpha,
        percentile=percentile,
        advance=advance,
    )
    rows = np.arange(tables * judges).reshape(tables, judges)
    a, b = rows[:, compared[0].a], rows[:, compared[0].b]
    exchanged = _exchange_p(linear, design, a.ravel(), b.ravel()).reshape(a.shape)
    below, above, r = own.value - own.low, own.high - own.value, correlation[a, b]
    down, up = _combined(below[a], above[b], r), _combined(above[a], below[b], r)
    return [
        (
            Estimates(own.value[at], own.se[at], own.low[at], own.high[at], own.level),
            replace(
                pairs,
                p_sign_flip=np.maximum(pairs.p_sign_flip, exchanged[table]),
                low=np.maximum(pairs.low if percentile else pairs.gap - down[table], -2.0),
                high=np.minimum(pairs.high if percentile else pairs.gap + up[table], 2.0),
            ),
        )
        for table, (at, pairs) in enumerate(zip(rows, compared, strict=True))
    ]


@dataclass(frozen=True)
class _Rows:
    """One judge's verdicts, in a row."""

    verdict: Floats
    gold: Floats
    example: Ints
    share: Floats  # of its example

    def weights(self, of_examples: Floats) -> Floats:
        return of_examples[self.example] * self.share

    def means(self, values: Floats) -> Floats:
        return np.bincount(self.example, values * self.share).astype(float, copy=False)


def _rows(verdicts: Floats, gold: Floats) -> Iterator[_Rows]:
    for said, true in zip(verdicts, gold, strict=True):
        present = ~np.isnan(said + true)
        example = np.nonzero(present)[0]
        yield _Rows(said[present], true[present], example, 1 / present.sum(axis=1)[example])


def _estimate(
    coefficient: Coefficient,
    verdicts: Floats,
    gold: Floats,
    linear: Linearised,
    design: Design,
    alpha: float,
) -> tuple[Estimates, Floats]:
    """The estimates, and the (J, J) correlations of their errors.

    The interval spans two: Fisher's z, and a t interval with the imagined examples added.
    """
    by_example = design.contributions(linear.pseudo_values)
    by_unit = design.by_unit(by_example)
    value, t = linear.values, stdtrit(_degrees_of_freedom(by_unit, design), 1 - alpha / 2)
    se = np.sqrt(by_unit**2 @ design.inflation)
    worth = intervals.effective_examples(design, (by_example**2).sum(1), (by_unit**2).sum(1))

    centre, unseen = np.empty((2, len(value)))
    influence = np.empty(by_example.shape)
    for j, rows in enumerate(_rows(verdicts, gold)):
        centre[j], influence[j], unseen[j] = _with_imagined(coefficient, rows, design, worth[j])
    smoothed = design.by_unit(design.contributions(influence))
    covariance = (smoothed * design.inflation) @ smoothed.T + np.diag(unseen)
    spread = np.sqrt(np.diag(covariance))

    inside = np.clip(value, -1 + 1e-12, 1 - 1e-12)
    reach = t * se / (1 - inside**2)
    low = np.minimum.reduce([np.tanh(np.arctanh(inside) - reach), centre - t * spread, value])
    high = np.maximum.reduce([np.tanh(np.arctanh(inside) + reach), centre + t * spread, value])
    estimates = Estimates(value, se, np.maximum(low, -1.0), np.minimum(high, 1.0), 1 - alpha)
    return estimates, covariance / np.maximum(np.outer(spread, spread), 1e-300)


def _degrees_of_freedom(by_unit: Floats, design: Design) -> Floats:
    """An error that a few units carry is itself uncertain (Satterthwaite's rule, by kurtosis)."""
    shares = by_unit**2 / np.maximum((by_unit**2).sum(axis=1, keepdims=True), 1e-300)
    unevenness = np.maximum((shares**2).sum(axis=1) - 1 / design.units, 1e-12)
    return np.asarray(np.minimum(design.df, np.maximum(2 / unevenness, _FEWEST_FROM_KURTOSIS)))


def _with_imagined(
    coefficient: Coefficient, rows: _Rows, design: Design, worth: float
) -> tuple[float, Floats, float]:
    """The value, the real examples' influence, and the variance that the imagined ones add.

    They are spread evenly over the table of verdicts against gold.
    """
    true = said = _spread_over(rows.gold)
    if coefficient is spearman:  # which lets a judge have a scale of its own
        said = _spread_over(rows.verdict)
        if len(said) == 1:
            said = np.array([-np.inf, said[0], np.inf])
    real, cells, part = len(rows.gold), len(said) * len(true), IMAGINED / (worth + IMAGINED)
    fit = coefficient(
        np.concatenate([rows.verdict, np.repeat(said, len(true))]),
        np.concatenate([rows.gold, np.tile(true, len(said))]),
        np.concatenate([rows.weights(design.weights) * (1 - part), np.full(cells, part / cells)]),
    )
    unseen = part * float(np.mean(fit.influence[real:] ** 2)) / (worth + IMAGINED)
    return fit.value, rows.means(fit.influence[:real]) * (1 - part), unseen


def _spread_over(values: Floats) -> Floats:
    levels = np.unique(values)
    if len(levels) <= _IMAGINED_LEVELS:
        return levels
    return levels[np.linspace(0, len(levels) - 1, _IMAGINED_LEVELS).round().astype(int)]


def _combined(first: Floats, second: Floats, correlation: Floats) -> Floats:
    squared = first**2 + second**2 - 2 * correlation * first * second
    return np.asarray(np.sqrt(np.maximum(squared, 0.0)))


def _exchange_p(linear: Linearised, design: Design, a: Ints, b: Ints) -> Floats:
    """The test that exchanges two judges' verdicts within units.

    Linearised halfway between the judges, which no exchange moves, it is a sign-flip test. For the
    kappas it is exact when the judges are exchangeable, however rare a class is.
    """
    loss, chance = (design.by_unit(x * design.weights) for x in (linear.loss, linear.chance_loss))
    lost, by_chance = loss.sum(axis=1), chance.sum(axis=1)
    p = np.empty(len(a))
    for at in np.array_split(np.arange(len(a)), 1 + len(a) * design.units // _BATCH_CELLS):
        i, j = a[at], b[at]
        ratio = (lost[i] + lost[j]) / (by_chance[i] + by_chance[j])
        differences = ratio[:, None] * (chance[i] - chance[j]) - (loss[i] - loss[j])
        differences[np.abs(differences) < 1e-12 * by_chance[i, None] / design.units] = 0.0
        p[at] = tails.sign_flip_p(differences, np.ones(differences.shape), smooth=True)
    return p
