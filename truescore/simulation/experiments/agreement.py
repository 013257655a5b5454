"""Kappa, weighted kappa and Spearman's correlation, where the true values are known exactly.

A judge either knows gold's answer or falls back on a habit of its own. Habits differ, so judges
with equal scores are not exchangeable.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import brentq

from truescore.core.arrays import Floats
from truescore.estimators.agreement import COEFFICIENTS, Coefficient
from truescore.estimators.sampling import Sampling
from truescore.simulation.claims import Claims, marked
from truescore.simulation.default import AT_ONCE, analysed, claims_of
from truescore.simulation.scenario import ALPHA, Outcome, Scenario
from truescore.stats.design import Design

Shares = tuple[float, ...]


@dataclass(frozen=True)
class Setting:
    coefficient: str
    examples: int
    gold: Shares  # of each answer
    habits: tuple[Shares, ...]  # one for each judge
    score: float  # every judge's, when they are equal
    lead: float = 0.25  # of the first, when they are not
    cluster_size: int = 1
    failing: float = 0.0  # the share of clusters on which the last judge knows nothing

    def truth(self, habit: Shares, skill: float) -> float:
        table = skill * np.eye(len(habit)) + (1 - skill) * np.array(habit)
        table *= np.array(self.gold)[:, None]
        gold, said = np.nonzero(table)
        return COEFFICIENTS[self.coefficient](
            said.astype(float), gold.astype(float), table[gold, said]
        ).value

    def skills(self, scores: Floats) -> Floats:
        """How often each judge must know the answer to have this score."""

        def miss(skill: float, habit: Shares, score: float) -> float:
            return self.truth(habit, skill) - score

        judges = zip(self.habits, scores, strict=True)
        return np.array([brentq(miss, 0, 1, judge) if judge[1] else 0.0 for judge in judges])


def _draw(setting: Setting, skills: Floats, design: Design, rng: np.random.Generator) -> Floats:
    """The verdicts and gold of one table."""
    answers, n = len(setting.gold), setting.examples
    gold = rng.choice(answers, n, p=setting.gold)
    while gold.min() == gold.max():  # which a report refuses
        gold = rng.choice(answers, n, p=setting.gold)
    skill = np.repeat(skills[:, None], design.units, axis=1)
    if setting.failing:
        skill[-1] *= (rng.random(design.units) >= setting.failing) / (1 - setting.failing)
    elif design.clustered:
        skill = rng.beta(3 * skill, 3 * (1 - skill))
    guesses = [rng.choice(answers, n, p=habit) for habit in setting.habits]
    said = np.where(rng.random((len(skills), n)) < skill[:, design.unit], gold, guesses)
    return np.array(np.broadcast_arrays(said, gold), dtype=float)[..., None]


def _claims(
    setting: Setting, lead: float, sampling: Sampling, rng: np.random.Generator
) -> list[Claims]:
    truth = setting.score + lead * (np.arange(len(setting.habits)) == 0)
    skills = setting.skills(truth)
    drawn = (_draw(setting, skills, sampling.design(), rng) for _ in range(AT_ONCE))
    tables = [
        Coefficient(said, gold, setting.coefficient, sampling=sampling, alpha=ALPHA)
        for said, gold in drawn
    ]
    return [claims_of(truth, *each) for each in analysed(tables)]


def _trials(setting: Setting, rng: np.random.Generator) -> Iterator[Outcome]:
    clusters = np.arange(setting.examples) // setting.cluster_size
    sampling = Sampling.pooled(setting.examples, clusters if setting.cluster_size > 1 else None)
    while True:
        drawn = (_claims(setting, lead, sampling, rng) for lead in (0.0, setting.lead))
        for equal, unequal in zip(*drawn, strict=True):
            yield {"default": marked(equal, unequal)}


_EVEN, _RARE = (0.5, 0.5), (0.95, 0.05)
_STARS = (0.1, 0.2, 0.3, 0.25, 0.15)
_MOSTLY_FIVE = (0.02, 0.02, 0.02, 0.04, 0.9)
_GENEROUS, _HARSH, _ALWAYS_FIVE = (0, 0, 0.1, 0.4, 0.5), (0.3, 0.4, 0.3, 0, 0), (0, 0, 0, 0, 1.0)
_THREE_WAY = ((0.45, 0.45, 0.1), (0.9, 0.1, 0), (0.2, 0.3, 0.5))

SETTINGS = {
    "kappa_clusters": Setting("kappa", 150, _THREE_WAY[0], _THREE_WAY, 0.5, cluster_size=5),
    "kappa_failing_clusters": Setting("kappa", 400, _EVEN, (_EVEN,) * 2, 0.85, 0.14, 40, 0.13),
    "kappa_rare_class": Setting("kappa", 200, _RARE, (_RARE, (1, 0), (0.8, 0.2)), 0.5, 0.35),
    "kappa_constant_judge": Setting(
        "kappa", 100, (0.8, 0.2), ((0.8, 0.2), (1, 0), (0.5, 0.5)), 0, 0.4
    ),
    "weighted_kappa_clusters": Setting(
        "weighted-kappa", 150, _STARS, (_STARS, _GENEROUS, _HARSH), 0.6, cluster_size=5
    ),
    "weighted_kappa_rare_class": Setting(
        "weighted-kappa", 200, _MOSTLY_FIVE, (_MOSTLY_FIVE, _ALWAYS_FIVE, _GENEROUS), 0.5, 0.35
    ),
    "weighted_kappa_constant_judge": Setting(
        "weighted-kappa", 100, _STARS, (_STARS, _ALWAYS_FIVE, _HARSH), 0, 0.4
    ),
    "spearman_clusters": Setting(
        "spearman", 150, _STARS, (_STARS, _GENEROUS, _HARSH), 0.6, cluster_size=5
    ),
    "spearman_rare_class": Setting(
        "spearman", 200, _MOSTLY_FIVE, (_MOSTLY_FIVE, _ALWAYS_FIVE, _GENEROUS), 0.5, 0.35
    ),
    "spearman_constant_judge": Setting(
        "spearman", 100, _STARS, (_STARS, _ALWAYS_FIVE, _HARSH), 0, 0.4
    ),
}
SCENARIOS = tuple(
    Scenario(name, partial(_trials, each), effort=0.6) for name, each in SETTINGS.items()
)
