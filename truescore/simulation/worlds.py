"""The simulated benchmarks. Each draws scores whose true means are known."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtri

from truescore.core import rewardbench
from truescore.core.arrays import Floats, Ints

# Scores (J, n, repeats), and each judge's true mean on each example (J, n).
Draw = Callable[["World", np.random.Generator, float], tuple[Floats, Floats]]


def probit_verdicts(
    accuracy: Floats, cluster: Ints | None, repeats: int, rng: np.random.Generator
) -> Floats:
    """(J, n, repeats) verdicts of (J, n) true accuracies.

    Examples differ in difficulty, and judges in their luck with each cluster.
    """
    judges, n = accuracy.shape
    if cluster is None:
        shared, own = rng.normal(size=n), rng.normal(size=(judges, n))
    else:
        by_cluster = rng.normal(size=(judges + 1, cluster.max() + 1))[:, cluster]
        shared = (by_cluster[0] + rng.normal(size=n)) / np.sqrt(2)
        own = (by_cluster[1:] + rng.normal(size=(judges, n))) / np.sqrt(2)
    noise = rng.normal(size=(judges, n, repeats))
    latent = np.sqrt(0.4) * (shared + own)[:, :, None] + np.sqrt(0.2) * noise
    return np.asarray(latent < ndtri(accuracy)[:, :, None], dtype=float)


def _verdicts(world: "World", rng: np.random.Generator, lead: float) -> tuple[Floats, Floats]:
    accuracy = rng.uniform(*world.accuracy, world.subset.max() + 1)[world.subset]
    truth = np.tile(accuracy, (world.judges, 1))
    truth[0] = np.minimum(truth[0] + lead, 1.0)
    scores = probit_verdicts(truth, world.cluster, world.repeats, rng)
    scores[rng.random(scores.shape) < world.ties] = 0.5
    return scores, (1 - world.ties) * truth + world.ties / 2


def _shifted(scores: Floats, mean: float, lead: float) -> tuple[Floats, Floats]:
    truth = np.full(scores.shape, mean)
    scores[0] += lead
    truth[0] += lead
    return scores[:, :, None], truth


def _normal(world: "World", rng: np.random.Generator, lead: float) -> tuple[Floats, Floats]:
    n = len(world.subset)
    return _shifted(rng.normal(size=n) + rng.normal(size=(world.judges, n)), 0.0, lead)


def _lognormal(world: "World", rng: np.random.Generator, lead: float) -> tuple[Floats, Floats]:
    return _shifted(rng.lognormal(size=(world.judges, len(world.subset))), np.exp(0.5), lead)


def _steady_and_lognormal(
    world: "World", rng: np.random.Generator, lead: float
) -> tuple[Floats, Floats]:
    n = len(world.subset)
    return _shifted(
        np.array([rng.normal(np.exp(0.5), 0.3, n), rng.lognormal(size=n)]), np.exp(0.5), lead
    )


def _outright_failures(
    world: "World", rng: np.random.Generator, lead: float
) -> tuple[Floats, Floats]:
    """The second judge fails a tenth of the clusters whole, and makes up for it on the rest."""
    assert world.cluster is not None
    truth = np.array([[0.81 + lead], [0.81]]) * np.ones(len(world.cluster))
    failed = (rng.random(world.cluster.max() + 1) < 0.1)[world.cluster]
    chance = np.array([truth[0], np.where(failed, 0.0, 0.9)])
    return (rng.random(chance.shape) < chance).astype(float)[:, :, None], truth


def _rare_failures_in_the_first_subset(
    world: "World", rng: np.random.Generator, lead: float
) -> tuple[Floats, Floats]:
    """The first judge fails a tenth of a small subset, and makes up for it on the others."""
    others = [[0.8 + 0.1 / world.subset.max() + lead], [0.8]]
    truth = np.where(world.subset == 0, [[0.9], [1.0]], others)
    return (rng.random(truth.shape) < truth).astype(float)[:, :, None], truth


def groups(*sizes: int) -> Ints:
    return np.repeat(np.arange(len(sizes)), sizes)


@dataclass(frozen=True)
class World:
    name: str
    judges: int
    subset: Ints
    lead: float  # the first judge's true advantage, in the trials that measure power
    draw: Draw = field(default=_verdicts)
    accuracy: tuple[float, float] = (0.7, 0.85)  # drawn afresh for each subset and trial
    cluster: Ints | None = None
    macro: bool = False
    repeats: int = 1
    ties: float = 0.0
    family_is_subsets: bool = False
    exchangeable: bool = True
    tries_worst_case: bool = False  # beside the default; the two differ where units are unequal
    effort: float = 1.0  # share of the study's trials

    @property
    def are_verdicts(self) -> bool:
        return self.draw in (_verdicts, _outright_failures, _rare_failures_in_the_first_subset)


_UNEQUAL = (150, 60, 30, 15, 10, 8, 6, 5, 4, 3, 2, 2, 2, 2, 1)

WORLDS = (
    World("plain", 9, groups(500), 0.08),
    World("subsets", 2, groups(*rewardbench.SUBSET_SIZES.values()), 0.14, family_is_subsets=True),
    World("saturated", 2, groups(28), 0.06, accuracy=(0.94, 0.99)),
    World("ties", 5, groups(200), 0.14, ties=0.2),
    World("weights", 5, groups(10, 46, 47, 400), 0.14, macro=True),
    World(
        "small_weighted_subset",
        2,
        groups(10, 600, 600),
        0.14,
        _rare_failures_in_the_first_subset,
        macro=True,
        exchangeable=False,
        effort=0.5,
    ),
    World("clusters", 5, groups(300), 0.14, cluster=groups(*[10] * 30)),
    World("few_clusters", 2, groups(160), 0.14, cluster=groups(*[20] * 8)),
    World(
        "unequal_clusters", 2, groups(300), 0.14, cluster=groups(*_UNEQUAL), tries_worst_case=True
    ),
    World(
        "weights_and_clusters",
        5,
        groups(40, 80, 240),
        0.14,
        macro=True,
        cluster=np.arange(360) % 40,
    ),
    World("repeats", 5, groups(100), 0.14, repeats=4),
    World("normal", 5, groups(50), 0.7, _normal),
    World("skewed", 5, groups(50), 1.4, _lognormal),
    World("many_judges", 100, groups(300), 0.14, effort=0.5),
    World("skewed_against_steady", 2, groups(50), 0.8, _steady_and_lognormal, exchangeable=False),
    World(
        "failing_clusters",
        2,
        groups(480),
        0.14,
        _outright_failures,
        cluster=groups(*[40] * 12),
        exchangeable=False,
        tries_worst_case=True,
    ),
)
