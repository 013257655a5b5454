"""Run the default and the textbook recipe on one simulated benchmark."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.kinds.validation.analysis.claims import Claims, marked, of_the_test
from truescore.kinds.validation.analysis.default import (
    claims_of,
    compared,
    guards_of,
    stacked,
    tested,
)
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

    def families(lead: float) -> list[dict[str, list[Claims]]]:
        """For each draw: by method, the claims about every part."""
        scores, truth = stacked(partial(world.draw, world, rng, lead))
        by_part = [
            _claims(world, design, scores[:, :, rows], truth[:, :, rows], draws)
            for (rows, design), draws in zip(parts, resamples, strict=True)
        ]
        return [
            {method: [part[method][at] for part in by_part] for method in by_part[0]}
            for at in range(len(scores))
        ]

    while True:
        for equal, unequal in zip(families(0.0), families(world.lead), strict=True):
            outcome = {method: marked(equal[method], unequal[method]) for method in equal}
            if world.tries_worst_case:
                outcome["worst_case"] = of_the_test(outcome["worst_case"])
            yield outcome


def _claims(
    world: World, design: Design, scores: Floats, truth: Floats, resamples: Floats
) -> dict[str, list[Claims]]:
    """By method, the claims about each of (tables, J, n, repeats) scores."""
    tables, verdicts = scores.mean(axis=3), world.are_verdicts
    truths = np.array([design.means(each) for each in truth])
    pairs = compared(tables, design, verdicts, guards_of(tables, design, verdicts))
    default = claims_of(tables, truths, design, verdicts, pairs)
    found = {
        "default": default,
        "textbook": [_textbook(*each, resamples) for each in zip(scores, default, strict=True)],
    }
    if world.tries_worst_case:
        guards = [plan_guard(table, design, verdicts=verdicts) for table in tables]
        guarded = zip(default, tested(tables, design, verdicts, guards), strict=True)
        found["worst_case"] = [replace(own, p=gaps.p("worst-case")) for own, gaps in guarded]
    return found


def _resamples(design: Design, repeats: int, rng: np.random.Generator) -> Floats:
    stratum, weights = np.repeat(design.stratum, repeats), np.repeat(design.weights, repeats)
    return textbook.resampling_weights(stratum, weights / repeats, rng)


def _textbook(scores: Floats, default: Claims, resamples: Floats) -> Claims:
    replicates = scores.reshape(len(scores), -1) @ resamples
    return Claims(
        default.truth,
        default.scores,
        textbook.percentiles(replicates, ALPHA),
        textbook.percentiles(replicates[0] - replicates[1:], ALPHA),
        textbook.p_values(replicates),
    )
