"""What a run of another size would show of a gap, from a pilot's noise or an assumed one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy

from truescore.core.arrays import Floats
from truescore.estimators.corrected import CorrectedScore
from truescore.estimators.mean import MeanScore
from truescore.estimators.protocol import Part
from truescore.estimators.variance import components
from truescore.stats import power
from truescore.stats.design import Design
from truescore.stats.guard import limits_in_more
from truescore.stats.run_errors import Errors

_TAIL = 0.025  # of the range for the pilot's own noise, on each side


@dataclass(frozen=True)
class Outlook:
    """The noise in one gap, on examples laid out as in `design`.

    Attributes:
        variance: Of the gap, without `between_runs`.
        unseen: How far the guard's unseen unit would pull the gap; 0 for pooled, single verdicts.
        sign_test: The scores are such verdicts.
        least: The variance that verdicts must have, to differ by the gap at all.
        runs: How many each system gets; 0 if its repeats are no runs.
        between_runs: The variance from what runs do to all examples alike.
        within_runs: The part of `variance` that is noise from one run to the next.
        widening: Where limits are guessed: what so many times the examples multiply `unseen` by.
    """

    design: Design
    gap: float
    variance: float
    unseen: float = 0.0
    sign_test: bool = False
    least: float = 0.0
    runs: int = 0
    between_runs: float = 0.0
    within_runs: float = 0.0
    widening: Callable[[float], float] | None = None

    def units(self, threshold: float, chance: float = power.POWER) -> float:
        """How many units would find the gap.

        Args:
            threshold: The raw p-value to reach.
            chance: The power wanted.

        Returns:
            A whole number; NaN if none would do.
        """
        units = self._units(threshold, chance)
        while self.widening and np.isfinite(units):
            unseen = self.unseen * self.widening(units / self.design.units)
            units, fewer = replace(self, unseen=unseen)._units(threshold, chance), units
            if units <= 1.01 * fewer:
                break
        return units

    def _units(self, threshold: float, chance: float) -> float:
        design, gap = self.design, np.array([self.gap])
        variance = max(self.variance, self.least)
        growth = power.growth_needed(
            gap,
            np.sqrt([variance]),
            np.array([design.most_examples]),
            design.df,
            threshold,
            verdicts=self.sign_test,
            unseen=self.unseen,
            power=chance,
        )
        if self.runs:
            lasting, noise = self.between_runs, self.within_runs
            # The test never takes runs to vary less than their noise. That raises its estimate by
            # `floor` on average, and steadies it; in simulation about half of the rise counts.
            half = (self.runs - 1) / 2
            floor = scipy.special.gammainc(half, half) - scipy.special.gammainc(half + 1, half)
            errors = Errors(
                variance=np.c_[[max(variance - noise, 0), lasting + noise * (1 + floor / 2)]],
                df=np.c_[[np.inf, self.runs - 1]],
                lasting=np.c_[[0, lasting]],
            )
            growth = np.maximum(growth, errors.growth(gap, threshold, chance))
        units = float(np.ceil(growth[0] * design.units))
        if self.sign_test and not self.runs:
            share = min(max(variance * design.units + self.gap**2, self.gap), 1)
            return power.refine_for_signs(units, self.gap, share, threshold, chance)
        return units


@dataclass(frozen=True)
class Doubt:
    """How far a pilot's variances may be from the true ones.

    Attributes:
        shape: Half the degrees of freedom of the variance over units.
        run_shape: The same for the variance between runs.
    """

    shape: float
    run_shape: float = 1.0

    def ends(self, outlook: Outlook) -> tuple[Outlook, Outlook]:
        """The ends of a 95% range.

        Args:
            outlook: With the pilot's own variances.

        Returns:
            It with the least variance that is plausible, and with the most.
        """
        shapes = np.array([self.shape, self.run_shape])
        least = scipy.special.gammaincinv(shapes, _TAIL) / shapes
        # The lower end is that of a Poisson count, and the upper that of a normal variance.
        low, high = (
            replace(
                outlook,
                variance=outlook.variance * by_units,
                within_runs=outlook.within_runs * by_units,
                between_runs=max(
                    (outlook.between_runs + outlook.within_runs) * by_runs
                    - outlook.within_runs * by_units,
                    0,
                ),
            )
            for by_units, by_runs in (least, 1 / least)
        )
        if outlook.sign_test:  # verdicts can do no more than differ on every example
            high = replace(high, variance=min(high.variance, 1 / outlook.design.units))
        return low, high


def doubt_of(influence: Floats, runs: int = 0) -> Doubt:
    """Judge a variance by how few units it rests on.

    Args:
        influence: (G,) each unit's on the gap; the squares add up to the variance.
        runs: How many each system has.

    Returns:
        At least the doubt that normal scores would leave.
    """
    squares = influence**2
    shape = squares.sum() ** 2 / max(np.sum((squares - squares.mean()) ** 2), 1e-300)
    return Doubt(float(np.clip(shape, 0.5, (len(squares) - 1) / 2)), max(runs - 1, 1))


def assumed(design: Design, gap: float, disagreement: float, effect: float = 1.0) -> Outlook:
    """For one verdict on each example, with no pilot of the pair.

    Args:
        design: How the examples are weighed and grouped.
        gap: The true one.
        disagreement: The share of examples on which the two systems differ.
        effect: How many times clusters multiply the variance.

    Returns:
        The outlook.
    """
    variance = effect * (disagreement - gap**2) * float(design.weights @ design.weights)
    unseen = 0.0 if design.plain else (1 + gap) * design.unseen_weight
    return Outlook(design, gap, variance, unseen, sign_test=design.plain)


def with_repeats(
    mean: MeanScore, pair: Part, gap: float, tries: Floats | None, are_runs: bool, repeats: int
) -> Outlook:
    """For another number of samples or runs than the pilot has.

    Args:
        mean: The pilot's estimator.
        pair: The two systems, on all examples.
        gap: The true one.
        tries: (J, n, K) each sample's or run's score; None if there is one of each example.
        are_runs: The tries are runs.
        repeats: How many there would be.

    Returns:
        The outlook.
    """
    design, found = mean.design, mean.compare(pair.for_own_test())
    parts, had = components(mean, pair.judges, tries), np.ones(2)
    if tries is not None:
        had = 1 / np.mean(1 / (~np.isnan(tries[pair.judges])).sum(axis=2).clip(1), axis=1)
    examples = max(found.se[0] ** 2 - parts.samples.sum() - parts.runs.sum(), 0)
    noise, lasting = (float(part @ had) / repeats for part in (parts.samples, parts.runs))

    single = mean.verdicts and repeats == 1
    guard = replace(mean.guard, single_verdicts=single)
    worst = np.abs(guard.limits(pair.judges[:1], pair.judges[1:])).max()

    def widening(times: float) -> float:
        (low_a, high_a), (low_b, high_b) = (
            limits_in_more(mean.scores[j], times)
            if guard.guessed[j]
            else (guard.lowest[j], guard.highest[j])
            for j in pair.judges
        )
        return float((max(high_a - low_b, high_b - low_a, worst) + gap) / (worst + gap))

    squares = float(design.weights @ design.weights)
    # Verdicts keep the pilot's disagreement, whichever way it is split.
    shift = (found.gap[0] ** 2 - gap**2) * squares if single else 0.0
    return Outlook(
        design,
        gap,
        variance=max(examples + noise + shift, 0),
        unseen=(worst + gap) * guard.weight(design) if guard.applies(design) else 0.0,
        sign_test=guard.is_needless(design),
        least=(gap / repeats - gap**2) * squares if mean.verdicts else 0.0,
        runs=repeats if are_runs else 0,
        between_runs=lasting,
        within_runs=noise,
        widening=widening if guard.guessed[pair.judges].any() else None,
    )


def with_labels(score: CorrectedScore, pair: Part, gap: float, had: float, share: float) -> Outlook:
    """For another share of examples with human labels than the pilot has.

    Args:
        score: The pilot's estimator.
        pair: The two systems, on all examples.
        gap: The true one.
        had, share: The share that is labelled in the pilot, and that would be.

    Returns:
        The outlook.
    """
    means, left = score.means(pair), (1 / share - 1) / (1 / had - 1)
    now, labelling = (np.sum((u[0] - u[1]) ** 2) for u in (means.influence, means.labelling))
    variance = max(now - labelling, 0.0) + labelling * left
    weight = means.weight * (means.share + left * (1 - means.share))
    tails = means.gap_tails(np.array([0]), np.array([1]), np.array([variance]), np.zeros(1), weight)
    return Outlook(score.design, gap, float(variance), float(tails.mean[0].max()))
