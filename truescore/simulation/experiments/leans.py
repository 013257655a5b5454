"""How often is a fair judge said to lean, and do the intervals of real leans cover?"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from truescore.estimators.sampling import Sampling
from truescore.simulation.scenario import ALPHA, Outcome, Scenario
from truescore.stats.agreement.leans import estimate_leans, excess_lean, measure_leans
from truescore.stats.design import Design
from truescore.stats.multiplicity import holm

_SKILLS = np.array([0.8, 0.6, 0.3])[:, None, None]  # how often each judge knows the answer
_PULL = 0.6  # how often a leaning judge that does not know picks the favoured answer outright


@dataclass(frozen=True)
class Setting:
    pairs: int
    orders: int
    longer_wins: float
    cluster_size: int = 1
    rare: float = 0.0  # the share of clusters in which a judge's taste is for the longer alone


def _trial(setting: Setting, design: Design, rng: np.random.Generator) -> dict[str, float]:
    """All judges are fair to positions. In a second draw the last one favours longer answers."""
    swap = np.array([1.0, -1.0])[: setting.orders]
    longer, own = rng.choice([1.0, -1.0], (2, setting.pairs, 1)) * swap
    gold = longer * np.where(rng.random((setting.pairs, 1)) < setting.longer_wins, 1, -1)
    shape = len(_SKILLS), setting.pairs, setting.orders
    gold, present = np.broadcast_to(gold, shape), np.ones(shape, dtype=bool)
    # Within a cluster a judge has a taste for one length, and across clusters those cancel.
    taste = rng.uniform(0, 1, (len(_SKILLS), design.units, 1))[:, design.unit]
    if setting.rare:
        taste = np.where(taste < setting.rare, 1, (0.5 - setting.rare) / (1 - setting.rare))
    guess = longer * np.where(rng.random(shape) < (taste if design.clustered else 0.5), 1, -1)
    knows = rng.random((*shape[:2], 1)) < _SKILLS

    fair = np.where(knows, gold, guess)
    towards = partial(measure_leans, fair, gold, present=present, design=design)
    tested = [estimate_leans(towards(side), design, ALPHA) for side in (1.0, longer)]
    tested.append(estimate_leans(excess_lean(towards(own), 0), design, ALPHA, limit=1))
    p, low, high = (np.concatenate([vars(t)[key] for t in tested]) for key in ("p", "low", "high"))
    measured = ~np.isnan(p)

    pulled = np.where(knows, gold, np.where(rng.random(shape) < _PULL, longer, guess))[-1:]
    real = estimate_leans(
        measure_leans(pulled, gold[-1:], longer, present[-1:], design), design, ALPHA
    )
    truth = (1 - _SKILLS[-1].item()) * _PULL / 2
    return {
        "family_error": float((holm(p[measured]) <= ALPHA).any()),
        "lean_coverage": float(np.mean((low <= 0)[measured] & (high >= 0)[measured])),
        "real_lean_coverage": float(real.low[0] <= truth <= real.high[0]),
        "power": float(real.p[0] * len(p) <= ALPHA),
    }


def _trials(setting: Setting, rng: np.random.Generator) -> Iterator[Outcome]:
    pairs = np.arange(setting.pairs)
    design = Sampling.pooled(setting.pairs, pairs // setting.cluster_size).design()
    while True:
        yield {"default": _trial(setting, design, rng)}


SETTINGS = {
    "leans_in_clusters": Setting(150, 2, 0.7, cluster_size=5),
    "leans_in_rare_clusters": Setting(1200, 1, 0.5, cluster_size=100, rare=0.15),
    "leans_rarely_tested": Setting(200, 1, 0.95),
}
SCENARIOS = tuple(
    Scenario(name, partial(_trials, each), 0.5, coverages=("lean_coverage", "real_lean_coverage"))
    for name, each in SETTINGS.items()
)
