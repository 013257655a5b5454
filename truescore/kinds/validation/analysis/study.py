"""Run the whole validation study."""

import numpy as np

from truescore.core.progress import progress
from truescore.kinds.validation.analysis.stress import stress_bounds
from truescore.kinds.validation.analysis.trials import TOLERANCE, run_world
from truescore.kinds.validation.analysis.worlds import WORLDS
from truescore.kinds.validation.options import Simulation
from truescore.kinds.validation.results import ValidationResults
from truescore.stats import textbook
from truescore.stats.best_of_k import stress


def validate(settings: Simulation) -> ValidationResults:
    *streams, stress_stream = np.random.default_rng(settings.seed).spawn(len(WORLDS) + 1)
    trials = [round(settings.trials * world.effort) for world in WORLDS]
    with progress("Simulating", sum(trials)) as advance:
        cases = [run_world(*each, advance) for each in zip(WORLDS, trials, streams, strict=True)]
    return ValidationResults(
        settings=settings,
        resamples=textbook.RESAMPLES,
        tolerance=TOLERANCE,
        cases=cases,
        stress=stress_bounds(2 * settings.trials, 50 * settings.trials, stress_stream),
        first_k_heavy=stress.first_k_past_the_bound(stress.t3_survival),
        first_k_independent=stress.first_k_past_the_bound(stress.independent_t3_survival),
    )
