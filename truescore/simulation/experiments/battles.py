"""Bradley-Terry ratings from simulated votes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np
from scipy.special import expit

from truescore.core.arrays import Floats, Ints
from truescore.estimators.ratings import MEAN_RATING, POINTS, fit_ratings
from truescore.inputs.options import BattleReading
from truescore.simulation.claims import Claims, marked
from truescore.simulation.default import claims_of
from truescore.simulation.scenario import ALPHA, Outcome, Scenario
from truescore.stats.bradley_terry.votes import Votes

_TIES = 0.3


@dataclass(frozen=True)
class _Arena:
    popularity: tuple[float, ...]  # each model's chance of being drawn, up to a factor
    clusters: tuple[int, ...]  # their sizes; a single one stands for independent votes
    lead: float  # of the first model, in log odds
    form: float = 0.0  # how far a model's share of wins moves with the cluster
    form_cancels: bool = False  # over the clusters
    uneven: float = 0.0  # the spread of the log of a model's popularity from cluster to cluster
    style: float = 0.0  # the coefficient of length, in which the first models are the wordiest
    failing: float = 0.0  # the share of clusters in which the last model loses every vote
    effort: float = 1.0


def _draw(arena: _Arena, strengths: Floats, rng: np.random.Generator) -> Votes:
    models, votes = len(strengths), sum(arena.clusters)
    drawn = np.log(arena.popularity) + rng.gumbel(size=(votes, models))
    cluster = np.repeat(np.arange(len(arena.clusters)), arena.clusters)
    if arena.uneven:
        drawn += rng.normal(0, arena.uneven, (len(arena.clusters), models))[cluster]
    a, b = np.argsort(-drawn, axis=1)[:, :2].T
    lead, longer = strengths[a] - strengths[b], None
    if arena.style:
        first, second = rng.lognormal(np.linspace(0.5, -0.5, models)[np.array([a, b])], 0.5)
        longer = ((first - second) / (first + second))[:, None]
        lead += arena.style * longer[:, 0]
    chance = expit(lead)
    # Form and ties are added so that the expected share stays that of the model.
    form = rng.uniform(-arena.form, arena.form, (len(arena.clusters), models))
    form -= arena.form_cancels * form.mean(axis=0)
    chance += np.minimum(chance, 1 - chance) * (form[cluster, a] - form[cluster, b])
    if arena.failing:
        kept = (rng.random(len(arena.clusters)) >= arena.failing)[cluster] / (1 - arena.failing)
        last = [a == models - 1, b == models - 1]
        chance = np.select(last, [chance * kept, 1 - (1 - chance) * kept], chance)
    tie = 2 * _TIES * np.minimum(chance, 1 - chance)
    luck = rng.random(votes)
    share = np.where(luck < tie, 0.5, luck < chance + tie / 2)
    if arena.style:  # a judge's probability, as in `share_a`
        share = rng.beta(2 * chance, 2 * (1 - chance))
    return Votes(models, a, b, share, cluster if len(arena.clusters) > 1 else None, longer)


def _claims(votes: Votes, strengths: Floats) -> Claims | None:
    """Only the rated models are marked, so a trial in which the first has no rating is void."""
    ratings = fit_ratings(votes, ALPHA)
    if ratings is None or ratings.rated[0] != 0:
        return None
    truth = POINTS * strengths[ratings.rated]
    return claims_of(MEAN_RATING + truth - truth.mean(), ratings.estimate(), ratings.compare())


def _marks(drawn: list[tuple[Votes, Floats]]) -> dict[str, float] | None:
    """Of votes among equal models, and of votes in which the first leads."""
    equal, unequal = (_claims(*each) for each in drawn)
    return marked(equal, unequal) if equal and unequal else None


def _trials(arena: _Arena, rng: np.random.Generator) -> Iterator[Outcome]:
    equal = np.zeros(len(arena.popularity))
    unequal = np.append(arena.lead, equal[1:])
    others = {"uncontrolled": "covariates"} if arena.style else {}
    if len(arena.clusters) > 1 and not arena.style:
        others["independent_votes"] = "cluster"
    for trial in count():
        drawn = [(_draw(arena, strengths, rng), strengths) for strengths in (equal, unequal)]
        if not (own := _marks(drawn)):
            continue
        marks = {"default": own}
        for name, part in others.items():
            # These fail by so much that every third trial shows it.
            without: dict[str, Any] = {part: None}
            other = None if trial % 3 else _marks([(replace(v, **without), s) for v, s in drawn])
            marks[name] = other or dict.fromkeys(own, np.nan)
        yield marks


@cache
def _prompts_as_read() -> Ints | None:
    """The units that the reader finds in 13 prompts of 100 votes, given no flag."""
    import pandas as pd

    from truescore.inputs.battles import read_battles

    prompts = [f"Write {number} lines of verse." for number in np.repeat(range(10, 23), 100)]
    table = pd.DataFrame({"model_a": "x", "model_b": "y", "winner": "tie", "prompt": prompts})
    read = read_battles([table], BattleReading())
    return read.groupings[read.cluster] if read.cluster else None


def _no_units() -> None:
    return None


def _regrouped(
    arena: _Arena, units: Callable[[], Ints | None], rng: np.random.Generator
) -> Iterator[Outcome]:
    """The votes are analysed by these units, whatever their true clusters."""
    first = np.eye(len(arena.popularity))[0]
    while True:
        truths = 0 * first, arena.lead * first
        if marks := _marks([(replace(_draw(arena, s, rng), cluster=units()), s) for s in truths]):
            yield {"default": marks}


@cache
def _crossed_as_read() -> Votes:
    """The groups that the reader finds, given no flag, where each voter saw each prompt twice."""
    import pandas as pd

    from truescore.inputs.battles import read_battles

    prompt, voter = np.divmod(np.arange(2 * _PROMPTS * _VOTERS) // 2, _VOTERS)
    sides = {"model_a": "x", "model_b": "y", "winner": "tie"}
    table = pd.DataFrame(sides | {"prompt_id": prompt, "voter": voter})
    read = read_battles([table], BattleReading())
    cluster, *crossed = (read.groupings[by or ""] for by in (read.cluster, *read.crossed))
    return Votes(2, read.a, read.b, read.share, cluster, crossed=tuple(crossed))


def _crossed(rng: np.random.Generator) -> Iterator[Outcome]:
    """Each model has its good prompts, and each voter has favourites."""
    layout, models = _crossed_as_read(), 3
    groupings = layout.groupings
    prompt = next(groups for groups in groupings if groups.max() + 1 == _PROMPTS)

    def draw(lead: float) -> tuple[Votes, Floats]:
        strengths = lead * np.eye(models)[0]
        a, b = np.argsort(rng.random((len(layout), models)))[:, :2].T
        chance = expit(strengths[a] - strengths[b])
        forms = (rng.uniform(-0.25, 0.25, (by.max() + 1, models)) for by in groupings)
        form = sum(own[by, a] - own[by, b] for own, by in zip(forms, groupings, strict=True))
        share = 1.0 * (rng.random(len(layout)) < chance + np.minimum(chance, 1 - chance) * form)
        return replace(layout, models=models, a=a, b=b, share=share), strengths

    while True:
        drawn = [draw(0.0), draw(0.6)]
        alone = [(replace(votes, cluster=prompt, crossed=()), truth) for votes, truth in drawn]
        if (own := _marks(drawn)) and (other := _marks(alone)):
            yield {"default": own, "prompts_alone": other}


_PROMPTS, _VOTERS = 160, 25
_EVEN = (1.0,) * 8
_UNEQUAL = (600, 250, 120, 80, 60, *(30,) * 8)
_ARENAS = {
    "battles_plain": _Arena(_EVEN, (800,), 0.6),
    "battles_few_clusters": _Arena(_EVEN, (100,) * 13, 0.9, form=0.5),
    "battles_unequal_clusters": _Arena(_EVEN, _UNEQUAL, 1.8, form=0.5),
    "battles_failing_clusters": _Arena((1, 1), (100,) * 13, 1.0, failing=0.1),
    "battles_many_clusters": _Arena(_EVEN, (25,) * 60, 0.7, form=0.5),
    "battles_two_large_clusters": _Arena((1, 1), (150, 150, *(5,) * 200), 0.6, form=0.5),
    "battles_unequal_counts": _Arena((4, 300, 100, 30, 10, 4, 2, 1), (1000,), 1.6),
    "battles_length_control": _Arena(_EVEN, (5,) * 200, 0.5, form=0.3, style=2.0, effort=0.25),
}
_UNEVEN = _Arena((1.0,) * 12, (100,) * 13, 1.2, form=0.5, uneven=0.8)
# Each model's good and bad prompts cancel over the 13, so the truth on those is known.
_FIXED = _Arena(_EVEN, (100,) * 13, 0.5, form=0.5, form_cancels=True)
SCENARIOS = (
    *(Scenario(name, partial(_trials, arena), arena.effort) for name, arena in _ARENAS.items()),
    Scenario("battles_prompt_column", partial(_regrouped, _UNEVEN, _prompts_as_read), effort=0.25),
    Scenario("battles_on_these_prompts", partial(_regrouped, _FIXED, _no_units), effort=0.25),
    Scenario("battles_prompts_and_voters", _crossed, effort=0.15),
)
