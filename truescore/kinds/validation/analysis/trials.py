"""Run the default and the textbook recipe on one simulated benchmark."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.kinds.validation.analysis.claims import Claims, marked, of_the_test
from truescore.kinds.validation.analysis.default import claims_of, compared
from truescore.kinds.validation.analysis.scenario import ALPHA, Outcome, Scenario
from truescore.kinds.validation.analysis.worlds import World
from truescore.stats import textbook
from truescore.stats.design import Design, make_design
from truescore.stats.guard import plan_guard


def scenario_of(world: World) -> Scenario:
    return Scenario(world.name, partial(_trials, world), world.effort)


def _parts(world: World) -> list[tuple[Ints, Design]]:
    """The examples and the design of each leaderboard in the family that is tested."""
    if world.family_is_subsets:
        members = [np.flatnonzero(world.subset == s) for s in np.unique(world.subset)]
        return [(examples, make_design(world.subset[examples])) for examples in members]
    weights = np.ones(world.subset.max() + 1) if world.macro else None
    design = make_design(world.subset, subset_weights=weights, cluster=world.cluster)
    return [(np.arange(len(world.subset)), design)]


def _trials(world: World, rng: np.random.Generator) -> Iterator[Outcome]:
    parts = _parts(world)
    # Drawing resamples is slow, so the trials of one batch share them.
    resamples = [_resamples(design, world.repeats, rng) for _, design in parts]

    def claims(lead: float) -> dict[str, list[Claims]]:
        scores, truth = world.draw(world, rng, lead)
        found: dict[str, list[Claims]] = defaultdict(list)
        for (rows, design), draws in zip(parts, resamples, strict=True):
            true, averaged = design.means(truth[:, rows]), scores[:, rows].mean(axis=2)
            default = _default(averaged, true, design, world.are_verdicts)
            found["default"].append(default)
            found["textbook"].append(_textbook(scores[:, rows], true, default.scores, draws))
            if world.tries_worst_case:
                p = _worst_case_p(averaged, design, world.are_verdicts)
                found["worst_case"].append(replace(default, p=p))
        return found

    while True:
        equal, unequal = claims(0.0), claims(world.lead)
        outcome = {method: marked(equal[method], unequal[method]) for method in equal}
        if world.tries_worst_case:
            outcome["worst_case"] = of_the_test(outcome["worst_case"])
        yield outcome


def _worst_case_p(scores: Floats, design: Design, verdicts: bool) -> Floats:
    guard = plan_guard(scores, design, verdicts=verdicts)
    return compared(scores, design, verdicts, guard).p("worst-case")


def _resamples(design: Design, repeats: int, rng: np.random.Generator) -> Floats:
    stratum, weights = np.repeat(design.stratum, repeats), np.repeat(design.weights, repeats)
    return textbook.resampling_weights(stratum, weights / repeats, rng)


def _default(scores: Floats, truth: Floats, design: Design, verdicts: bool) -> Claims:
    return claims_of(scores, truth, design, verdicts, compared(scores, design, verdicts))


def _textbook(scores: Floats, truth: Floats, means: Floats, resamples: Floats) -> Claims:
    replicates = scores.reshape(len(scores), -1) @ resamples
    return Claims(
        truth,
        means,
        textbook.percentiles(replicates, ALPHA),
        textbook.percentiles(replicates[0] - replicates[1:], ALPHA),
        textbook.p_values(replicates),
    )
