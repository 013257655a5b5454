"""Gaps and paired tests for a coefficient of agreement ("Coefficients" in docs/methods.md)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.stats import tails
from truescore.stats.agreement.coefficients import Coefficient
from truescore.stats.agreement.estimates import measure_agreement
from truescore.stats.agreement.influence import Linearised
from truescore.stats.design import Design
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons, compare_all, compare_each

_BATCH_CELLS = 400_000


def has_constant_gold(gold: Floats) -> bool:
    """Whether gold never varies on some judge's verdicts, so that it has no coefficient.

    Args:
        gold: (J, n, R) judges by examples by repeats; NaN where there is none.

    Returns:
        True if that holds for any one judge.
    """
    return bool((np.nanmin(gold, axis=(1, 2)) == np.nanmax(gold, axis=(1, 2))).any())


def undefined_comparisons(judges: int, design: Design, alpha: float) -> Comparisons:
    """What stands for the comparisons where gold never varies.

    Args:
        judges: J.
        design: How the examples are weighed and grouped.
        alpha: One minus the confidence level.

    Returns:
        Every pair, with a gap of NaN and a p-value of 1.
    """
    level = compare_all(np.zeros((judges, len(design.weights))), design, verdicts=True, alpha=alpha)
    nothing = np.full(len(level.gap), np.nan)
    return replace(level, gap=nothing, se=nothing, low=nothing, high=nothing)


def compare_tables(
    coefficient: Coefficient,
    verdicts: Floats,
    gold: Floats,
    design: Design,
    *,
    alpha: float,
    test: str = "guarded",
    advance: Callable[[int], None] | None = None,
) -> list[tuple[Estimates, Comparisons]]:
    """Estimate each judge's coefficient and compare every pair, within each table.

    A gap's interval is built from the two judges' own and their correlation (Zou 2007).

    Args:
        coefficient: `kappa`, `weighted_kappa`, `spearman` or the like.
        verdicts, gold: (tables, J, n, R), NaN where there is none. Gold must vary for every judge.
        design: How the examples are weighed and grouped.
        alpha: One minus the confidence level.
        test: The value of `--test`.
        advance: Called with the number of pairs in each finished batch.

    Returns:
        For each table, the estimates and the pairs, with the p-values of each test.
    """
    tables, judges, examples = verdicts.shape[:3]
    verdicts, gold = (each.reshape(tables * judges, examples, -1) for each in (verdicts, gold))
    measured = measure_agreement(coefficient, verdicts, gold, design, alpha, test)
    linear, own, guard = measured.linear, measured.unguarded, measured.guard
    rows, percentile = np.arange(tables * judges).reshape(tables, judges), test == "bootstrap"
    compared = compare_each(
        linear.pseudo_values.reshape(tables, judges, examples),
        design,
        verdicts=False,
        alpha=alpha,
        percentile=percentile,
        guards=None if guard.is_needless(design) else list(map(guard.among, rows)),
        advance=advance,
    )
    a, b = rows[:, compared[0].a], rows[:, compared[0].b]
    exchanged = _exchange_p(linear, design, a.ravel(), b.ravel()).reshape(a.shape)
    below, above, r = own.value - own.low, own.high - own.value, measured.correlations[a, b]
    down, up = _combined(below[a], above[b], r), _combined(above[a], below[b], r)
    gap, low, high = np.array([(pairs.gap, pairs.low, pairs.high) for pairs in compared]).swapaxes(
        0, 1
    )
    if guard.applies(design):
        low, high = np.fmin(low, gap - down), np.fmax(high, gap + up)
    elif not percentile:
        low, high = gap - down, gap + up
    own = measured.estimates(design)
    return [
        (
            Estimates(own.value[at], own.se[at], own.low[at], own.high[at], own.level),
            replace(
                pairs,
                p_values=pairs.p_values
                | {"sign-flip": np.maximum(pairs.p("sign-flip"), exchanged[table])},
                low=np.maximum(low[table], -2.0),
                high=np.minimum(high[table], 2.0),
                wins=None,  # a pseudo-value is no score of its unit
                losses=None,
                p_sign=None,
            ),
        )
        for table, (at, pairs) in enumerate(zip(rows, compared, strict=True))
    ]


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
