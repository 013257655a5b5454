"""How much of the error is shared, and what does it cost when the best of K is picked?"""

from collections.abc import Iterator

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.progress import progress
from truescore.sections.ensemble.core import BestOfK, Geometry
from truescore.sections.ensemble.sample import RESAMPLES, Sample, percentile_estimate
from truescore.stats import shared_error
from truescore.stats.best_of_k import bounds
from truescore.stats.best_of_k.picks import Picks, average_pick, pick_best
from truescore.stats.best_of_k.prompts import Prompts
from truescore.stats.shared_error import Calibration

_RISK = 0.05
_TOGETHER = 20  # resamples, whose moments are then one product of matrices


def measure(
    reported: Sample,
    fitting: Sample | None,
    calibration: Calibration,
    most: int,
    rng: np.random.Generator,
    *,
    two_anchors: bool,
) -> tuple[Geometry, list[BestOfK]]:
    """Intervals resample prompts within each split, and refit the calibration on `fitting`."""
    prompts, quality = reported.prompts, reported.quality
    best = pick_best(prompts, quality, quality, most).quality

    picks = pick_best(prompts, calibration.average(reported.scores), quality, most)

    def statistics(weights: Floats, moments: Floats, fit: Calibration) -> Floats:
        split = shared_error.split_error(shared_error.error_covariance(moments, fit.slopes))
        score, picked = (
            (weights @ picks.score, weights @ picks.quality)
            if fit is calibration
            else average_pick(prompts, fit.average(reported.scores), quality, most, weights)
        )
        overstatement = score - picked
        return np.concatenate(
            [
                [split.common_mode, split.disagreement, split.effective_judges, overstatement[0]],
                shared_error.anchor_noise(moments),
                overstatement - overstatement[0],
                weights @ best - picked,
            ]
        )

    observed = statistics(reported.evenly, reported.moments(), calibration)
    replicates = np.full((RESAMPLES, len(observed)), np.nan)
    with progress("Resampling prompts", RESAMPLES, long=len(quality) > 20_000) as advance:
        for at, (weights, moments, fit) in enumerate(
            _resamples(reported, fitting, calibration, rng)
        ):
            if fit:
                replicates[at] = statistics(weights, moments, fit)
            advance(1)

    fewest = min(len(prompts), len((fitting or reported).prompts))
    estimates = [
        percentile_estimate(*each, fewest) for each in zip(observed, replicates.T, strict=True)
    ]
    shown = 6 if two_anchors else 4
    found = Geometry(**dict(zip(Geometry.model_fields, estimates[:shown], strict=False)))
    rows = [
        BestOfK(
            k=k + 1,
            picked_quality=picks.quality[:, k].mean(),
            overstatement=picks.overstatement[:, k].mean(),
            excess=estimates[6 + k],
            regret=estimates[6 + most + k],
            **plug_in,
        )
        for k, plug_in in enumerate(_plug_in_bounds(observed[0], observed[3], picks))
    ]
    return found, rows


def measure_unanchored(
    prompt_moments: Floats, prompts: Prompts, rng: np.random.Generator
) -> Geometry:
    """With no anchor, only the disagreement of standardised scores can be known."""

    def disagreement(weights: Floats) -> float:
        correlations = shared_error.correlations(np.tensordot(weights, prompt_moments, 1))
        return float(np.maximum(0.0, 1 - correlations.mean()))

    replicates = np.array([disagreement(prompts.resample(rng)[0]) for _ in range(RESAMPLES)])
    observed = disagreement(np.full(len(prompts), 1 / len(prompts)))
    return Geometry(disagreement=percentile_estimate(observed, replicates, len(prompts)))


def _resamples(
    reported: Sample, fitting: Sample | None, calibration: Calibration, rng: np.random.Generator
) -> Iterator[tuple[Floats, Floats, Calibration | None]]:
    """The reported prompts' weights and moments, and the calibration to apply to them."""
    samples = [reported, fitting] if fitting else [reported]
    for done in range(0, RESAMPLES, _TOGETHER):
        count = min(_TOGETHER, RESAMPLES - done)
        drawn = [[each.prompts.resample(rng) for each in samples] for _ in range(count)]
        own, *other = map(np.vstack, zip(*drawn, strict=True))
        fits: list[Calibration | None] = [calibration] * count
        if fitting:
            fits = list(map(_refit, fitting.moments(other[0]), other[0] @ fitting.prompt_means))
        yield from zip(own, reported.moments(own), fits, strict=True)


def _refit(moments: Floats, means: Floats) -> Calibration | None:
    if moments[-2, -1] <= 0 or np.any(shared_error.slopes_on_anchors(moments) == 0):
        return None
    return shared_error.fit_calibration(moments, means)


def _plug_in_bounds(v: float, bias: float, picks: Picks) -> Iterator[dict[str, float | None]]:
    k = np.arange(1.0, picks.score.shape[1] + 1)
    if v < 0:
        yield from [{}] * len(k)
        return
    excess = bounds.sub_gaussian(v, k)
    columns = {
        "excess_bound": excess,
        "overstatement_bound": bias + excess,
        "regret_bound": 2 * excess,
        "variance_bound": bounds.hartley_david(v, k),
        "excess_bound_95": bounds.sub_gaussian(v, k / _RISK),
        "regret_bound_95": 2 * bounds.sub_gaussian(v, 2 * k / _RISK),
        "pass_fraction": np.where(k > 1, (picks.excess <= excess + 1e-12).mean(axis=0), np.nan),
    }
    yield from ({name: column[at] for name, column in columns.items()} for at in range(len(k)))
