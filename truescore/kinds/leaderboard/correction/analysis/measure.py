"""Rank by the judge's mean, corrected by its errors on the labelled examples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.core.errors import InputError
from truescore.inputs.screening import Screened
from truescore.inputs.verdicts import Verdicts
from truescore.kinds.leaderboard.analysis.mean_score import MeanScore
from truescore.kinds.leaderboard.analysis.measure import Measure, Part
from truescore.kinds.leaderboard.correction.analysis.labelled import Labelled, pair_with_labels
from truescore.kinds.leaderboard.options import Settings
from truescore.stats.design import Design, group_sums, make_design
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons
from truescore.stats.prediction_powered.estimates import (
    CorrectedMeans,
    correct_means,
    fit_slopes,
    labelled_means,
)
from truescore.stats.prediction_powered.samples import find_samples

FEWEST_IN_PART = 10  # labels, below which a subset gets no score or test of its own


@dataclass(frozen=True)
class CorrectedScore(Measure):
    labelled: Labelled

    @cached_property
    def answers(self) -> Floats:
        """Equal where both the score and the label are."""
        both = self.labelled.scores + 1j * np.nan_to_num(self.labelled.labels, nan=1e300)
        return np.unique(both, return_inverse=True)[1].reshape(both.shape).astype(float)

    @property
    def noise(self) -> Floats:
        return np.full(len(self.screened.judges), 1e-13 * np.abs(self.labelled.limits).max())

    @cached_property
    def slopes(self) -> Floats:
        """Fitted to the whole table and kept for its parts, whose few labels they would overfit."""
        return self._slopes_under(self._design(self.screened.subset_weights))

    def values(self, judges: Ints, examples: Ints, weights: Floats) -> Floats:
        cells, subset = np.ix_(judges, examples), self.screened.subset[examples]
        predicted = self.slopes[judges, None] * self.labelled.scores[cells]
        stratum = subset * (self.screened.subset_weights is not None)
        errors = labelled_means(self.labelled.labels[cells] - predicted, weights, stratum)
        return np.asarray(np.clip(predicted @ weights + errors, *self.labelled.limits))

    def reweighted(self, shares: Floats) -> Floats:
        if not shares.all():
            return super().reweighted(shares)
        # Another weighting of all examples gets slopes of its own, as its own page would.
        sizes = np.bincount(self.screened.subset)
        is_pooled = np.allclose(shares / shares.sum(), sizes / sizes.sum(), rtol=1e-9, atol=0)
        design = self._design(None if is_pooled else shares)
        data, samples = self.labelled, find_samples(self.labelled.has_both, design)
        predicted = self._slopes_under(design)[:, None] * data.scores
        return correct_means(predicted, data.labels, design, samples, data.limits).value

    def by_subset(self) -> Floats:
        counts = group_sums(self.labelled.has_both.astype(float), self.screened.subset)
        return np.where(counts >= FEWEST_IN_PART, super().by_subset(), np.nan)

    def means(self, part: Part) -> CorrectedMeans:
        labels = part.of(self.labelled.labels)
        predicted = self.slopes[part.judges, None] * part.of(self.labelled.scores)
        samples = find_samples(~np.isnan(labels), part.design)
        samples = [sample for sample in samples if len(sample.examples) >= FEWEST_IN_PART]
        return correct_means(predicted, labels, part.design, samples, self.labelled.limits)

    def estimate(self, part: Part) -> Estimates:
        return self.means(part).estimates(self.settings.alpha)

    def compare(self, part: Part, advance: Callable[[int], None] | None = None) -> Comparisons:
        return self.means(part).comparisons(self.settings.alpha)

    def _design(self, shares: Floats | None) -> Design:
        return make_design(self.screened.subset, subset_weights=shares)

    def _slopes_under(self, design: Design) -> Floats:
        samples = find_samples(self.labelled.has_both, design)
        return fit_slopes(self.labelled.scores, self.labelled.labels, samples)


def measure_corrected(verdicts: Verdicts, screened: Screened, settings: Settings) -> Measure:
    labelled = pair_with_labels(verdicts, screened, settings)
    if labelled.is_complete:
        return MeanScore(verdicts, screened, settings)
    if settings.test != "guarded":
        raise InputError(
            f"--test {settings.test} does not apply with --correct-by: corrected scores have one "
            "test, a t test. Drop --test."
        )
    for policy, what in (("ties", "a tie"), ("missing", "a missing score")):
        if getattr(settings, policy) == "zero":
            raise InputError(
                f"--{policy} zero does not apply with --correct-by: the labels decide what is "
                f"wrong, and {what} of the judge's does not. Drop --{policy} zero, and write 0 in "
                "the table for any answer that should count as wrong."
            )
    return CorrectedScore(verdicts, screened, settings, labelled)
