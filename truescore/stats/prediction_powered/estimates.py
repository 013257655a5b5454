"""Corrected means and their gaps, under any weights, clusters and choice of labelled examples."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats.design import Design, rounding_noise
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons
from truescore.stats.prediction_powered.strata import label_weights, number_apart
from truescore.stats.unseen_tail import Tail

Limits = tuple[float, float]  # the lowest and the highest possible label


@dataclass(frozen=True)
class _Inference:
    """Some means or gaps. `tails` is (guards, 2, estimates): downwards, then upwards."""

    value: Floats
    drift: Floats
    variance: Floats
    df: Floats
    tails: Tail

    @property
    def se(self) -> Floats:
        return np.where(np.isnan(self.value), np.nan, np.sqrt(self.variance))

    def p(self) -> Floats:
        size = np.abs(self.value) + np.minimum(np.sign(self.value) * self.drift, 0.0)
        by_t = scipy.special.stdtr(self.df, -size / np.maximum(self.se, 1e-150))
        guarded = np.where(self.value > 0, *self.tails.beyond(size).max(axis=0))
        return np.asarray(np.nan_to_num(2 * np.maximum(by_t, guarded), nan=1.0).clip(max=1.0))

    def interval(self, alpha: float, limits: Limits) -> tuple[Floats, Floats]:
        distinct, which = np.unique(self.df, return_inverse=True)
        by_t = scipy.special.stdtrit(distinct, 1 - alpha / 2)[which] * self.se
        down, up = np.maximum(by_t, self.tails.reach(alpha / 2).max(axis=0))
        low, high = self.value + self.drift.clip(max=0) - down, self.value + self.drift.clip(0) + up
        return np.maximum(low, limits[0]), np.minimum(high, limits[1])


@dataclass(frozen=True)
class CorrectedMeans:
    """Prediction-powered means of J systems, in the labels' unit.

    A finding needs both a t test and Gaffke's, and an interval holds what either would not reject,
    with or without the `drift`.
    Arrays are (J,) unless they say otherwise. A system with too few labels has a value of NaN.
    """

    value: Floats
    drift: Floats  # how far allowing for the examples' difficulty would move it
    influence: Floats  # (J, G) each unit's; the squares add up to the variance
    labelling: Floats  # (J, G) the part of it that labelling everything would remove
    df: Floats
    weight: Floats  # of one more labelled unit
    share: Floats  # how much of that it would keep, were everything labelled
    errors: Floats  # (2, J) how far under, and over, its prediction such a unit's label could be
    limits: Limits

    @property
    def variance(self) -> Floats:
        """(J,) of each mean."""
        return np.asarray(np.vecdot(self.influence, self.influence))

    def room(self, share: Floats) -> Floats:
        """How bad the unseen unit could be.

        It is a wrong prediction on an unlabelled example, or else an extreme new example.

        Args:
            share: (J,) the weight of the second case.

        Returns:
            (2, J) its distance downwards and upwards.
        """
        to_limits = np.array([self.value - self.limits[0], self.limits[1] - self.value])
        return np.asarray(share * to_limits + (1 - share) * self.errors)

    def estimates(self, alpha: float) -> Estimates:
        """Give each mean its error and interval.

        Args:
            alpha: One minus the confidence level.

        Returns:
            The estimates, with intervals that stop at the limits.
        """
        own = self._own()
        return Estimates(self.value, own.se, *own.interval(alpha, self.limits), 1 - alpha)

    def p_against_zero(self) -> Floats:
        """(J,) raw two-sided p-values that each mean is zero."""
        return self._own().p()

    def _own(self) -> _Inference:
        cubes = np.vecdot(self.influence**2, self.influence)
        pull = self.weight * self.room(self.share)
        tails = Tail.of(self.variance, np.array([[-cubes, cubes]]), self.weight, pull)
        return _Inference(self.value, self.drift, self.variance, self.df, tails)

    def comparisons(self, alpha: float) -> Comparisons:
        """Compare every pair.

        Args:
            alpha: One minus the confidence level.

        Returns:
            Gaps, intervals and raw two-sided p-values, in row order.
        """
        a, b = np.nonzero(np.less.outer(*[np.arange(len(self.value))] * 2))
        span, own = self.limits[1] - self.limits[0], self.influence
        gap = self.value[a] - self.value[b]
        gap[np.abs(gap) <= 1e-13 * span] = 0.0
        second, third = own @ own.T, own**2 @ own.T
        squares = np.maximum(second[a, a] + second[b, b] - 2 * second[a, b], 0.0)
        cubes = third[a, a] - 3 * third[a, b] + 3 * third[b, a] - third[b, b]
        tails = self.gap_tails(a, b, squares, cubes, self.weight)
        df = np.minimum(self.df[a], self.df[b])
        found = _Inference(gap, self.drift[a] - self.drift[b], squares, df, tails)
        low, high = found.interval(alpha, (-span, span))
        fewest = float(np.fmin.reduce(df, initial=np.nan))
        return Comparisons(
            p_values={"t": found.p()},
            a=a,
            b=b,
            gap=gap,
            unseen=np.nan_to_num(np.where(gap > 0, *tails.mean[0])),
            se=found.se,
            low=low,
            high=high,
            effective_examples=df + 1,
            df=1.0 if np.isnan(fewest) else fewest,
            level=1 - alpha,
        )

    def gap_tails(self, a: Ints, b: Ints, squares: Floats, cubes: Floats, weight: Floats) -> Tail:
        """The guards of some gaps.

        One unit on which one system's prediction is as wrong as can be joins those seen. And a gap
        must outlast one on which both are, however little the seen units vary.

        Args:
            a, b: (pairs,) the rows of each.
            squares, cubes: (pairs,) the sums of those powers of the gap's influences.
            weight: (J,) of one more labelled unit.

        Returns:
            (guards, 2, pairs): downwards, then upwards.
        """
        share = self.weight * self.share / weight
        new, wrong = weight * share * self.room(np.ones(1)), weight * (1 - share) * self.errors
        new, first, second = new[:, a] + new[::-1, b], wrong[:, a], wrong[::-1, b]
        pull = new + np.array([np.maximum(first, second), first + second])
        seen = np.array([1.0, 0.0])[:, None, None]
        heavier = np.maximum(weight[a], weight[b])
        return Tail.of(seen * squares, seen * np.array([-cubes, cubes]), heavier, pull)


def fit_slopes(scores: Floats, labels: Floats, design: Design) -> Floats:
    """How far to trust each system's scores (Angelopoulos and others, arXiv 2311.01453).

    Args:
        scores, labels: (J, N) the judge's scores, and the labels, which are NaN where there is
            none.
        design: Of all N examples. Only its weights and strata are read.

    Returns:
        (J,) the labels' slope on the scores, kept within 0 and 1.
    """
    strata = np.broadcast_to(design.stratum, scores.shape)
    weights, cell = label_weights(strata, ~np.isnan(labels), design.weights), number_apart(strata)
    score, label = (
        each - _stratum_means(each, weights, cell) for each in (scores, np.nan_to_num(labels))
    )
    score[np.abs(score) <= rounding_noise(scores)[:, None]] = 0.0
    spread = np.vecdot(weights**2 * score, score)
    slopes = np.vecdot(weights**2 * score, label) / np.where(spread > 0, spread, np.inf)
    return np.asarray(np.clip(slopes, 0.0, 1.0))


def corrected_means(
    predicted: Floats,
    labels: Floats,
    strata: Ints,
    difficulty: Floats,
    design: Design,
    limits: Limits,
    fewest: int = 2,
) -> CorrectedMeans:
    """Prediction-powered means (Angelopoulos and others, arXiv 2301.09633), post-stratified.

    Args:
        predicted: (J, N) the scores times their slopes.
        labels: (J, N) NaN where there is none.
        strata: (J, N) within each of which the labelled examples are taken as a random sample.
        difficulty: (N,) anything known of every example that the errors may follow.
        design: Of all N examples.
        limits: The lowest and the highest possible label.
        fewest: The labels that a system needs. It also needs two units, and every stratum.

    Returns:
        The mean prediction, plus its mean error in each stratum at that stratum's full weight.
    """
    labelled, cell = ~np.isnan(labels), number_apart(strata)
    weights = label_weights(strata, labelled, design.weights)
    errors = np.where(labelled, labels - predicted, 0.0)
    offsets = _stratum_means(errors, weights, cell)
    fitted, unit_weights = predicted + offsets, design.by_unit(weights)
    usable = (labelled.sum(axis=1) >= fewest) & (np.count_nonzero(unit_weights, axis=1) > 1)
    usable &= weights.sum(axis=1) > 1 - 1e-9

    leverage = _leverage(weights, cell, labelled, design)
    # A stratum whose labels lie in one unit shows no spread about its own mean.
    lone = leverage > 1 - 1e-9
    errors -= np.where(lone, np.vecdot(weights, errors)[:, None], offsets)
    inflation = 1 / (1 - np.where(lone, 0.0, leverage))
    seen = design.by_unit(weights * errors * np.sqrt(inflation))
    influence = design.by_unit(design.contributions(fitted)) * np.sqrt(design.inflation) + seen

    uneven = difficulty - _stratum_means(np.broadcast_to(difficulty, cell.shape), weights, cell)
    uneven[np.abs(uneven) <= rounding_noise(difficulty)] = 0.0
    spread = np.vecdot(weights * uneven, uneven)
    slope = np.vecdot(weights * uneven, errors) / np.where(spread > 0, spread, np.inf)

    weight = np.where(usable, np.vecdot(unit_weights, unit_weights), np.nan)
    inflated = design.by_unit(weights * inflation)
    share = np.minimum(design.unit_weights @ design.unit_weights / weight, 1.0)
    by_unit = np.clip(design.by_unit(fitted * design.weights) / design.unit_weights, *limits)
    return CorrectedMeans(
        value=np.where(usable, np.clip(design.means(fitted), *limits), np.nan),
        drift=slope * (uneven @ design.weights),
        influence=influence,
        labelling=seen * np.sqrt(1 - np.nan_to_num(share))[:, None],
        df=np.maximum(weight**2 / np.vecdot(unit_weights**3, inflated).clip(1e-300), 1.0),
        weight=np.maximum(weight, design.unseen_weights(weights)),
        share=share,
        errors=np.array([by_unit.max(axis=1) - limits[0], limits[1] - by_unit.min(axis=1)]),
        limits=limits,
    )


def judge_bias(scores: Floats, means: CorrectedMeans, design: Design) -> CorrectedMeans:
    """How far the judge overrates each system.

    Args:
        scores: (J, N) the judge's.
        means: The same scores, corrected.
        design: Of all N examples.

    Returns:
        Each system's mean score minus its corrected mean, with their joint error.
    """
    span = means.limits[1] - means.limits[0]
    own = design.by_unit(design.contributions(scores)) * np.sqrt(design.inflation)
    return replace(
        means,
        value=design.means(scores) - means.value,
        drift=-means.drift,
        influence=own - means.influence,
        errors=means.errors[::-1],
        limits=(-span, span),
    )


def labelled_means(values: Floats, weights: Floats, stratum: Ints) -> Floats:
    """The mean of the labelled examples alone, with each stratum at its full weight.

    Args:
        values: (J, N) NaN where there is no label.
        weights: (N,) each example's.
        stratum: (N,) each example's, or (J, N).

    Returns:
        (J,); NaN for a row that misses a stratum.
    """
    strata = np.broadcast_to(stratum, values.shape)
    own = label_weights(strata, ~np.isnan(values), weights / weights.sum())
    return np.where(own.sum(axis=1) > 1 - 1e-9, np.vecdot(own, np.nan_to_num(values)), np.nan)


def _stratum_means(values: Floats, weights: Floats, cell: Ints) -> Floats:
    totals, sums = (np.bincount(cell.ravel(), w.ravel()) for w in (weights, weights * values))
    return np.asarray((sums / np.where(totals > 0, totals, np.inf))[cell])


def _leverage(weights: Floats, cell: Ints, labelled: Bools, design: Design) -> Floats:
    """For each labelled example, its unit's share of its stratum's labels."""
    own, where = weights[labelled], cell[labelled]
    totals = np.bincount(where, own)[where]
    if design.clustered:
        unit = np.broadcast_to(design.unit, cell.shape)[labelled]
        together = np.unique(where * design.units + unit, return_inverse=True)[1]
        own = np.bincount(together, own)[together].astype(float)
    leverage = np.zeros(weights.shape)
    leverage[labelled] = own / totals
    return leverage
