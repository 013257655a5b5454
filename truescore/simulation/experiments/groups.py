"""Tables whose rows share a problem, read as `report` and `compare` read them, with no flag."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.estimators.mean import MeanScore
from truescore.estimators.sampling import Sampling
from truescore.inputs.options import Reading, RunReading
from truescore.ranking.gate.decide import conclude
from truescore.ranking.gate.gaps import candidate_first, gap_of
from truescore.ranking.gate.options import Gate
from truescore.ranking.gate.records import LOSSES
from truescore.simulation.claims import Claims, marked, of_the_test
from truescore.simulation.default import AT_ONCE, analysed, claims_of
from truescore.simulation.scenario import ALPHA, Outcome, Scenario

_SYSTEMS, _ACCURACY = 3, 0.6
_SPREAD = 2.0  # a system's chance on a problem is beta, with parameters that sum to this


@dataclass(frozen=True)
class Layout:
    name: str
    problems: int
    tries: int
    columns: Callable[[Ints, Ints], dict[str, Any]]  # from each row's problem and try
    lead: float
    example: str | None = None  # the value of --example


@cache
def _as_read(layout: Layout, gate: bool) -> tuple[Ints, Sampling]:
    """Each example's true problem, and the units that the reader finds.

    They depend on no score, so the table is read once, with scores that name the problems.
    """
    import pandas as pd

    from truescore.inputs.read import read_verdicts
    from truescore.inputs.run_pair import read_runs

    problem, attempt = np.divmod(np.arange(layout.problems * layout.tries), layout.tries)
    table = pd.DataFrame(layout.columns(problem, attempt) | {"score": problem / layout.problems})
    if gate:
        read = read_runs([table], [table], RunReading(example=layout.example), None).verdicts
    else:
        read = read_verdicts([table], Reading(example=layout.example))
    problems = np.rint(read.scores[0] * layout.problems).astype(np.intp)
    return problems, Sampling(read.subset, None, read.clusters)


def _chances(layout: Layout, means: Floats, rng: np.random.Generator) -> Floats:
    """(tables, systems, problems)."""
    shape = AT_ONCE, len(means), layout.problems
    return rng.beta(_SPREAD * means[:, None], _SPREAD * (1 - means[:, None]), shape)


def _means(
    chances: Floats, problem: Ints, sampling: Sampling, rng: np.random.Generator
) -> list[MeanScore]:
    tables = (rng.random((*chances.shape[:2], len(problem))) < chances[..., problem]).astype(float)
    return [MeanScore(table, True, sampling=sampling, alpha=ALPHA) for table in tables]


def _claims(means: list[MeanScore], truth: Floats) -> list[Claims]:
    return [claims_of(truth, *found) for found in analysed(means)]


def _leaderboards(layout: Layout, rng: np.random.Generator) -> Iterator[Outcome]:
    problem, found = _as_read(layout, False)
    ignored = Sampling(found.subset)
    equal = np.full(_SYSTEMS, _ACCURACY)
    truths = equal, np.append(_ACCURACY + layout.lead, equal[1:])
    while True:
        drawn = [_means(_chances(layout, truth, rng), problem, found, rng) for truth in truths]
        own = map(_claims, drawn, truths)
        apart = [[MeanScore(m.scores, True, sampling=ignored) for m in means] for means in drawn]
        for a, b, c, d in zip(*own, *map(_claims, apart, truths), strict=True):
            yield {"default": marked(a, b), "ungrouped": of_the_test(marked(c, d))}


def _gates(layout: Layout, rng: np.random.Generator) -> Iterator[Outcome]:
    problem, found = _as_read(layout, True)
    gate = Gate(alpha=ALPHA)

    def decisions(loss: float) -> Iterator[str]:
        chances = _chances(layout, np.array([_ACCURACY, _ACCURACY - loss]), rng)
        means = _means(chances, problem, found, rng)
        parts = [candidate_first(mean.whole) for mean in means]
        for mean, part, (_, pair) in zip(
            means, parts, MeanScore.together(means, parts), strict=True
        ):
            yield conclude(gap_of(pair, mean, part, gate), None, gate)

    while True:
        for equal, losing in zip(decisions(0.0), decisions(layout.lead), strict=True):
            yield {
                "default": {
                    "family_error": equal in ("better", "worse"),
                    "equal_fails": equal in LOSSES,
                    "power": losing in LOSSES,
                }
            }


def _on_these(layout: Layout, rng: np.random.Generator) -> Iterator[Outcome]:
    """The truth is each system's mean chance on the problems drawn. Their profiles differ."""
    problem, found = _as_read(layout, False)
    apart = Sampling(found.subset)
    leads = np.zeros(_SYSTEMS), np.eye(_SYSTEMS)[0] * layout.lead
    while True:
        profile = rng.uniform(0.1, 0.9 - layout.lead, layout.problems)
        equal = rng.permuted(np.tile(profile, (AT_ONCE, _SYSTEMS, 1)), axis=2)
        claims = (
            _claims(_means(equal + lead[:, None], problem, apart, rng), profile.mean() + lead)
            for lead in leads
        )
        yield from ({"default": marked(a, b)} for a, b in zip(*claims, strict=True))


def _crossed(
    sizes: tuple[int, int, int], by_prompt: float, rng: np.random.Generator
) -> Iterator[Outcome]:
    """Each question is asked with several prompts. Each system has its own good ones of both."""
    from truescore.inputs.groups import find_units
    from truescore.inputs.repeats import gaps_vary

    questions, prompts, each = sizes
    row = np.arange(questions * each)
    question, turn = np.divmod(row, each)
    prompt, subset = (question + 7 * turn) % prompts, np.zeros_like(row)
    shared, alone = (
        {"question": question + 1, "prompt": prompt + 1},
        Sampling(subset, None, question),
    )

    def claims(lead: float) -> tuple[Claims, Claims]:
        truth = 0.5 + lead * np.eye(_SYSTEMS)[0]
        chance = truth[:, None] + rng.choice([-0.2, 0.2], (_SYSTEMS, questions))[:, question]
        chance += rng.choice([-by_prompt, by_prompt], (_SYSTEMS, prompts))[:, prompt]
        table = (rng.random(chance.shape) < chance).astype(float)
        units = find_units(shared, row, subset, varies=partial(gaps_vary, table))
        assert units
        found = Sampling(subset, None, units.codes, tuple(units.crossed.values()))
        own, other = (
            _claims([MeanScore(table, True, sampling=sampling, alpha=ALPHA)], truth)[0]
            for sampling in (found, alone)
        )
        return own, other

    while True:
        own, other = map(marked, claims(0.0), claims(0.1))
        yield {"default": own, "questions_alone": other}


def _tasks(problem: Ints, attempt: Ints) -> dict[str, Any]:
    return {"task": [f"sums/{number}" for number in problem], "sample": attempt}


def _questions(problem: Ints, attempt: Ints) -> dict[str, Any]:
    return {"id": np.arange(len(problem)), "question": [f"What is {n} squared?" for n in problem]}


def _queries(problem: Ints, attempt: Ints) -> dict[str, Any]:
    return {"qid": problem, "doc": attempt}


LAYOUTS = (
    Layout("task_and_sample", 50, 10, _tasks, 0.25),
    Layout("repeated_question", 50, 10, _questions, 0.25),
    Layout("query_and_document", 25, 20, _queries, 0.35, example="qid,doc"),
)
_FEW = Layout("on_these_questions", 13, 20, _questions, 0.15)

SCENARIOS = (
    *(Scenario(each.name, partial(_leaderboards, each), effort=0.2) for each in LAYOUTS),
    *(
        Scenario(
            f"gate_{each.name}", partial(_gates, each), 0.25, ("family_error", "equal_fails"), ()
        )
        for each in LAYOUTS
    ),
    Scenario("every_question_with_every_prompt", partial(_crossed, (200, 30, 30), 0.2), effort=0.1),
    Scenario("prompts_that_matter_little", partial(_crossed, (100, 15, 15), 0.04), effort=0.25),
    Scenario("as_many_questions_as_prompts", partial(_crossed, (400, 400, 10), 0.2), effort=0.15),
    Scenario(_FEW.name, partial(_on_these, _FEW), effort=0.5),
)
