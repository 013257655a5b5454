"""Run the default and the textbook recipe on one simulated benchmark, many times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.kinds.validation.analysis.worlds import World
from truescore.kinds.validation.results import Performance, Rate, Setting
from truescore.stats import textbook
from truescore.stats.design import Design, make_design
from truescore.stats.intervals import estimate_scores
from truescore.stats.multiplicity import holm
from truescore.stats.pairs import compare_all

ALPHA = 0.05
TOLERANCE = 2.58  # standard errors: the study checks dozens of rates, so each gets a 99% margin
_FRESH_RESAMPLES_EVERY = 50


@dataclass(frozen=True)
class _Inference:
    """Gaps are the first judge's against each other; p is for all pairs."""

    score_ends: tuple[Floats, Floats]
    gap_ends: tuple[Floats, Floats]
    p: Floats


def run_world(
    world: World, trials: int, rng: np.random.Generator, advance: Callable[[int], None]
) -> Setting:
    parts = _parts(world)
    # Trial, method, then: family-wise error, three coverages, power.
    outcomes = np.empty((trials, 2, 5))
    for trial in range(trials):
        if trial % _FRESH_RESAMPLES_EVERY == 0:
            resamples = [_resamples(design, world.repeats, rng) for _, design in parts]
        equal, unequal = (
            _one_trial(world, parts, resamples, *world.draw(world, rng, lead))
            for lead in (0.0, world.lead)
        )
        outcomes[trial] = np.hstack([equal[:, :3], unequal[:, 2:]])
        advance(1)
    return Setting(
        name=world.name,
        exchangeable=world.exchangeable,
        trials=trials,
        default=_performance(outcomes[:, 0]),
        textbook=_performance(outcomes[:, 1]),
    )


def _parts(world: World) -> list[tuple[Ints, Design]]:
    if world.family_is_subsets:
        members = [np.flatnonzero(world.subset == s) for s in np.unique(world.subset)]
        return [(examples, make_design(world.subset[examples])) for examples in members]
    weights = np.ones(world.subset.max() + 1) if world.macro else None
    design = make_design(world.subset, subset_weights=weights, cluster=world.cluster)
    return [(np.arange(len(world.subset)), design)]


def _resamples(design: Design, repeats: int, rng: np.random.Generator) -> Floats:
    stratum, weights = np.repeat(design.stratum, repeats), np.repeat(design.weights, repeats)
    return textbook.resampling_weights(stratum, weights / repeats, rng)


def _default(scores: Floats, design: Design, verdicts: bool) -> _Inference:
    averaged, others = scores.mean(axis=2), len(scores) - 1
    own = estimate_scores(averaged, design, verdicts=verdicts, alpha=ALPHA)
    pairs = compare_all(averaged, design, verdicts=verdicts, alpha=ALPHA)
    return _Inference(
        (own.low, own.high), (pairs.low[:others], pairs.high[:others]), pairs.p("guarded")
    )


def _textbook(scores: Floats, resamples: Floats) -> _Inference:
    replicates = scores.reshape(len(scores), -1) @ resamples
    return _Inference(
        textbook.percentiles(replicates, ALPHA),
        textbook.percentiles(replicates[0] - replicates[1:], ALPHA),
        textbook.p_values(replicates),
    )


def _one_trial(
    world: World,
    parts: list[tuple[Ints, Design]],
    resamples: list[Floats],
    scores: Floats,
    truth: Floats,
) -> Floats:
    """For each method: any finding, score coverage, gap coverage, the first judge's wins."""
    true = [design.means(truth[:, examples]) for examples, design in parts]
    ahead = np.array([design.means(scores[:, rows].mean(axis=2)) for rows, design in parts])
    ahead = ahead[:, :1] > ahead[:, 1:]
    methods = (
        [_default(scores[:, rows], design, world.are_verdicts) for rows, design in parts],
        [
            _textbook(scores[:, rows], draws)
            for (rows, _), draws in zip(parts, resamples, strict=True)
        ],
    )
    outcomes = []
    for inferences in methods:
        found = holm(np.concatenate([each.p for each in inferences])) <= ALPHA
        covered = [
            (_covers(each.score_ends, mean), _covers(each.gap_ends, mean[0] - mean[1:]))
            for each, mean in zip(inferences, true, strict=True)
        ]
        wins = found.reshape(len(parts), -1)[:, : world.judges - 1] & ahead
        outcomes.append([found.any(), *np.mean(covered, axis=0), wins.mean()])
    return np.array(outcomes)


def _covers(ends: tuple[Floats, Floats], truth: Floats) -> float:
    return float(np.mean((ends[0] - 1e-12 <= truth) & (truth <= ends[1] + 1e-12)))


def _performance(outcomes: Floats) -> Performance:
    value = outcomes.mean(axis=0)
    error = outcomes.std(axis=0, ddof=1) / np.sqrt(len(outcomes))
    shortfall = np.array([value[0] - ALPHA, *(1 - ALPHA - value[1:4])])
    holds = [*(shortfall <= TOLERANCE * error[:4]).tolist(), None]
    rates = [Rate(value=v, error=e, holds=h) for v, e, h in zip(value, error, holds, strict=True)]
    return Performance(**dict(zip(Performance.model_fields, rates, strict=True)))
