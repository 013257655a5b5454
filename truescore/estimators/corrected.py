"""A judge's mean, corrected by its errors on the labelled examples."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.estimators.protocol import Advance, Part, TableEstimator
from truescore.estimators.sampling import Sampling
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons
from truescore.stats.prediction_powered.estimates import (
    CorrectedMeans,
    corrected_means,
    fit_slopes,
    labelled_means,
)
from truescore.stats.prediction_powered.strata import (
    ALARM,
    find_unlabelled,
    imbalance_p,
    label_weights,
    score_levels,
    split,
)

Cause = Literal["subset", "score", "others", "unlike"]
FEWEST_IN_PART = 10  # labels, below which a subset gets no score or test of its own


@dataclass(frozen=True)
class Unsupported:
    """Why the labels of a system cannot stand for all its examples."""

    system: int
    # Some have too few labels: those of some subsets, with some scores, or of some scores of other
    # systems. Or the labelled ones are "unlike" the rest even within the strata.
    cause: Cause
    examples: Bools


@dataclass(frozen=True)
class CorrectedScore(TableEstimator):
    """Prediction-powered means (Angelopoulos et al. 2023), with a fitted slope as in PPI++.

    Each system's labels are post-stratified by subset and by the judge's score. Gaps have one test,
    whatever `test` says: a t test, guarded against an unseen unit. Read `unsupported` first.

    Attributes:
        scores: (J, n) the judge's scores of each system.
        labels: The right scores in the same shape, and NaN where there is none. Within a stratum,
            the labelled examples must have been drawn at random.
        limits: The lowest and highest possible score.
    """

    scores: Floats
    labels: Floats
    limits: tuple[float, float]

    @cached_property
    def has_both(self) -> Bools:
        """(J, n): there is a score and a label."""
        return ~np.isnan(self.labels + self.scores)

    @property
    def judge_count(self) -> int:
        return len(self.scores)

    @cached_property
    def answers(self) -> Floats:
        """Equal where both the score and the label are."""
        both = self.scores + 1j * np.nan_to_num(self.labels, nan=1e300)
        return np.unique(both, return_inverse=True)[1].reshape(both.shape).astype(float)

    @property
    def noise(self) -> Floats:
        return np.full(self.judge_count, 1e-13 * np.abs(self.limits).max())

    @cached_property
    def slopes(self) -> Floats:
        """Fitted to the whole table and kept for its parts, whose few labels they would overfit."""
        return fit_slopes(self.scores, self.labels, self.design)

    @cached_property
    def _levels(self) -> Ints:
        counts = self.has_both.sum(axis=1)
        return np.array([score_levels(*each) for each in zip(self.scores, counts, strict=True)])

    @cached_property
    def _by_size(self) -> Ints:
        """Subsets numbered from the smallest, so that those too small to stand alone are joined."""
        subset = self.sampling.subset
        return np.argsort(np.argsort(np.bincount(subset), kind="stable"))[subset]

    @cached_property
    def _visible(self) -> Floats:
        """What else labels may have been chosen by: any system's score, their mean or spread."""
        return np.vstack([self.scores, self.scores.mean(axis=0), self.scores.std(axis=0)])

    @cached_property
    def _usual_strata(self) -> Ints:
        return self._stratify(self.whole.judges, self.whole.examples, self.design.stratum, {})

    @cached_property
    def chosen_by(self) -> dict[int, Ints]:
        """For each system whose labels the usual strata leave unbalanced, the levels to add."""
        p = self._imbalance(self._usual_strata)
        return {
            int(j): score_levels(self._visible[p[j].argmin()], self.has_both[j].sum())
            for j in np.flatnonzero(p.min(axis=1) <= ALARM)
        }

    @cached_property
    def strata(self) -> Ints:
        """(J, n) of the whole table."""
        if not self.chosen_by:
            return self._usual_strata
        whole = self.whole
        return self._stratify(whole.judges, whole.examples, self.design.stratum, self.chosen_by)

    @cached_property
    def unsupported(self) -> Unsupported | None:
        """The first system that no weighting can mend. A random draw has one under 1% of times."""
        everything, unit = np.zeros_like(self._by_size), self.design.unit
        for j, labelled in enumerate(self.has_both):
            checks: list[tuple[Cause, Ints, Ints]] = [("score", everything, self._levels[j])]
            if self._by_size.any():
                checks += [("score", self.sampling.subset, self._levels[j])]
                if self.sampling.subset_weights is None:
                    checks.insert(0, ("subset", everything, self._by_size))
            if j in self.chosen_by:
                checks.append(("others", everything, self.chosen_by[j]))
            for cause, stratum, level in checks:
                found = find_unlabelled(stratum, level, labelled, unit)
                if found.p * len(checks) * self.judge_count <= ALARM:
                    return Unsupported(j, cause, found.examples)
        if self.chosen_by:
            p = self._imbalance(self.strata).min(axis=1)
            if p.min() * self.judge_count <= ALARM**2:
                return Unsupported(int(p.argmin()), "unlike", self.has_both[p.argmin()])
        return None

    def _imbalance(self, strata: Ints) -> Floats:
        weights = label_weights(strata, self.has_both, self.design.weights)
        return imbalance_p(self._visible, weights, self.design) * len(self._visible)

    def _stratify(
        self, judges: Ints, examples: Ints, weighted: Ints, chosen_by: dict[int, Ints]
    ) -> Ints:
        """Split the strata that have weights of their own by whatever has enough labels."""

        def of(j: int) -> Ints:
            keys = [*([chosen_by[j]] if j in chosen_by else []), self._by_size, self._levels[j]]
            labelled = self.has_both[j, examples]
            return reduce(
                lambda so_far, key: split(so_far, key[examples], labelled), keys, weighted
            )

        return np.array([of(j) for j in judges])

    def values(self, judges: Ints, examples: Ints, weights: Floats) -> Floats:
        subset = self.sampling.subset[examples] * (self.sampling.subset_weights is not None)
        return self._values(judges, examples, weights, subset, self.slopes)

    def _values(
        self, judges: Ints, examples: Ints, weights: Floats, weighted: Ints, slopes: Floats
    ) -> Floats:
        cells, weighted = np.ix_(judges, examples), np.unique(weighted, return_inverse=True)[1]
        predicted = slopes[judges, None] * self.scores[cells]
        strata = self._stratify(judges, examples, weighted, self.chosen_by)
        errors = labelled_means(self.labels[cells] - predicted, weights, strata)
        return np.asarray(np.clip(predicted @ weights + errors, *self.limits))

    def reweighted(self, shares: Floats) -> Floats:
        if not shares.all():
            return super().reweighted(shares)
        # Another weighting of all examples gets slopes of its own, as its own page would.
        sizes, whole = np.bincount(self.sampling.subset), self.whole
        is_pooled = np.allclose(shares / shares.sum(), sizes / sizes.sum(), rtol=1e-9, atol=0)
        design = Sampling(self.sampling.subset, None if is_pooled else shares).design()
        slopes = fit_slopes(self.scores, self.labels, design)
        return self._values(whole.judges, whole.examples, design.weights, design.stratum, slopes)

    def by_subset(self) -> Floats:
        counts = [self.has_both[:, own].sum(axis=1) for own, _ in self.sampling.by_subset]
        return np.where(np.transpose(counts) >= FEWEST_IN_PART, super().by_subset(), np.nan)

    def means(self, part: Part | None = None) -> CorrectedMeans:
        """The corrected means with all their errors, from which intervals and tests follow.

        Args:
            part: The systems and examples; by default, all.

        Returns:
            The means; NaN for a system with fewer than `FEWEST_IN_PART` labels there.
        """
        part = part or self.whole
        if part.design is self.design:
            strata = self.strata[part.judges]
        else:
            strata = self._stratify(part.judges, part.examples, part.design.stratum, self.chosen_by)
        predicted, labels = (
            self.slopes[part.judges, None] * part.of(self.scores),
            part.of(self.labels),
        )
        difficulty = self._visible[-2, part.examples]
        return corrected_means(
            predicted, labels, strata, difficulty, part.design, self.limits, FEWEST_IN_PART
        )

    def estimate(self, part: Part | None = None) -> Estimates:
        return self.over_crossed(part, lambda by: self.means(by).estimates(self.alpha), self.limits)

    def compare(self, part: Part | None = None, advance: Advance | None = None) -> Comparisons:
        span = self.limits[1] - self.limits[0]
        return self.over_crossed(
            part, lambda by: self.means(by).comparisons(self.alpha), (-span, span)
        )
