"""`plan`: its sizes against the power that the leaderboard's own test has on simulated runs."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT, page_text, split, wide

import truescore
from truescore.estimators.corrected import CorrectedScore
from truescore.estimators.mean import MeanScore
from truescore.estimators.runs import mean_over_runs
from truescore.estimators.sampling import Sampling

COLUMNS = ["gap", "repeats", "examples", "examples_low", "examples_high", "cost"]


def exact_power(n, gap, disagreement, level=0.05):
    """Of the sign test, summed over how many examples differ."""
    differ = np.arange(n + 1)
    most_losses = stats.binom.ppf(level / 2 + 1e-12, differ, 0.5) - 1
    found = stats.binom.cdf(most_losses, differ, (disagreement - gap) / 2 / disagreement)
    return stats.binom.pmf(differ, n, disagreement) @ found


@pytest.mark.parametrize(
    ("gap", "share", "reference"), [(0.02, 0.1, 2040), (0.03, 0.15, 1360), (0.05, 0.2, 660)]
)
def test_the_reference_sizes(gap, share, reference):
    results = truescore.plan(gap=gap, disagreement=share)
    assert results.examples_needed == pytest.approx(reference, rel=0.01)
    for n, chance in results.curve:
        assert exact_power(n, gap, share) == pytest.approx(chance, abs=0.03)


@pytest.mark.parametrize("systems", [2, 10])
@pytest.mark.parametrize(("gap", "share"), [(0.01, 0.3), (0.05, 0.05), (0.1, 0.15), (0.3, 0.5)])
def test_verdicts_reach_four_fifths_power(gap, share, systems):
    n = truescore.plan(gap=gap, disagreement=share, systems=systems).examples_needed
    level = 0.1 / systems / (systems - 1)
    assert exact_power(n, gap, share, level) == pytest.approx(0.8, abs=0.03)


def draw(rng, n, gap, repeats=1, size=1, graded=False, by_run=0.0, lifts=0.0):
    """(2, n, repeats) scores. Each cluster of `size` favours one system, and so does each run."""
    lean = np.repeat(rng.uniform(-0.2, 0.2, n // size), size) + gap / 2
    chance = (rng.uniform(0.35, 0.65, n) + np.c_[[1, -1]] * lean)[:, :, None]
    chance = chance + rng.normal(lifts, by_run, (2, 1, repeats))
    noise = rng.random(chance.shape)
    return chance + 0.1 * (noise - 0.5) if graded else (noise < chance) * 1.0


def table(scores, size=1, repeat="epoch"):
    system, example, tried = np.indices(scores.shape).reshape(3, -1)
    frame = pd.DataFrame({"model": np.array(["a", "b"])[system], "example": example})
    frame = frame.assign(score=scores.ravel(), **({repeat: tried} if tried.any() else {}))
    return frame.assign(cluster=example // size) if size > 1 else frame


def power(n, gap, repeats, trials, size=1, graded=False, by_run=0.0):
    rng = np.random.default_rng(1)
    sampling = Sampling(np.zeros(n, int), None, np.arange(n) // size if size > 1 else None)
    drawn = [draw(rng, n, gap, repeats, size, graded, by_run) for _ in range(trials)]
    means = [
        mean_over_runs(
            MeanScore(each.mean(axis=2), not graded, repeated=repeats > 1, sampling=sampling),
            each if by_run else None,
        )
        for each in drawn
    ]
    found = type(means[0]).together(means, [mean.whole.for_p_values() for mean in means])
    return np.mean([gaps.p("guarded")[0] <= 0.05 and gaps.gap[0] > 0 for _, gaps in found])


@pytest.mark.parametrize(
    ("gap", "had", "repeats", "shape"),
    [
        (0.12, 1, 1, {"size": 5}),
        (0.1, 4, 4, {}),
        (0.1, 2, 8, {}),
        (0.12, 4, 1, {}),
        (0.12, 2, 4, {"size": 4}),
        (0.1, 1, 1, {"graded": True}),
    ],
)
def test_a_pilots_plan_reaches_four_fifths_power(gap, had, repeats, shape):
    """The pilot is large, so that its own noise is no part of the error."""
    size = shape.get("size", 1)
    pilot = table(draw(np.random.default_rng(0), 8000 * size, 0.02, had, **shape), size)
    (n,) = (
        way.examples for way in truescore.plan(pilot, gap=gap).by_repeats if way.repeats == repeats
    )
    found = power(n, gap, repeats, 1500, **shape)
    assert found == pytest.approx(0.8, abs=0.03)


def test_runs_are_weighed_against_examples(tmp_path):
    # The pilot's runs are spread just as the true ones are, which 150 random ones would not be.
    lifts = stats.norm.ppf((np.arange(150) + 0.5) / 150, scale=0.03)
    pilot = table(draw(np.random.default_rng(0), 1000, 0, 150, lifts=lifts), repeat="seed")
    results = truescore.plan(pilot, gap=0.1)
    ways = {way.repeats: way.examples for way in results.by_repeats}
    assert ways[2] is ways[3] is None
    found = power(ways[5], 0.1, 5, 1000, by_run=0.03)
    assert found == pytest.approx(0.8, abs=0.03)
    few = truescore.plan(pilot[pilot.seed % 30 == 0], gap=0.01, cost={"answer": 1, "run": 50})
    assert "no number of examples" in page_text(few, tmp_path)


def test_the_range_holds_the_true_size():
    truth, rng = (
        truescore.plan(gap=0.03, disagreement=0.15).examples_needed,
        np.random.default_rng(0),
    )
    pilots = (wide(split(*rng.multinomial(150, [0.09, 0.06, 0.85])[:2], 150)) for _ in range(40))
    ways = [truescore.plan(pilot, gap=0.03).like_pilot for pilot in pilots]
    assert sum(way.examples_low <= truth <= way.examples_high for way in ways) >= 37
    assert np.median([way.examples_high / way.examples_low for way in ways]) < 3


def test_the_leaderboard_plans_by_the_same_arithmetic():
    pilot = wide(split(48, 36, 600))
    needed = truescore.analyse(pilot).pairs.examples_needed[0]
    assert truescore.plan(pilot, gap=0.02).examples_needed == pytest.approx(needed, rel=0.003)


def test_prices(tmp_path):
    pilot = table(draw(np.random.default_rng(0), 300, 0, 4)).assign(spent=0.02)
    by_column = truescore.plan(pilot, gap=0.05, cost="spent", systems=3).table("plan")
    assert list(by_column.cost) == pytest.approx(0.06 * by_column.examples * by_column.repeats)
    dear = truescore.plan(pilot.drop(columns="spent"), gap=0.05, cost=[0.001, "example=5"])
    assert "examples with 16 samples of each, at about" in page_text(dear, tmp_path)


def test_labels_are_weighed_against_examples(tmp_path):
    judged = ROOT / "examples/simulated_judged.csv"
    results = truescore.plan(judged, gap=0.05, correct_by="human", cost=["0.01", "label=1"])
    labels = results.table("labels")
    assert labels.examples.is_monotonic_decreasing
    assert results.examples_needed in set(labels.examples)
    assert "labelled by people" in page_text(results, tmp_path)


def test_a_plan_for_labels_reaches_four_fifths_power():
    def judged(rng, n, gap, share):
        truth = draw(rng, n, gap)[:, :, 0]
        said = np.where(rng.random(truth.shape) < 0.12, 1 - truth, truth)
        return said, np.where(rng.permutation(n) < share * n, truth, np.nan)

    rng = np.random.default_rng(0)
    said, labels = judged(rng, 10_000, 0.02, 0.25)
    pilot = table(said[:, :, None]).assign(human=labels.ravel())
    ways = truescore.plan(pilot, gap=0.1, correct_by="human").by_labels
    (n,) = (way.examples for way in ways if way.labelled == 0.5)
    runs = (
        CorrectedScore(*judged(rng, n, 0.1, 0.5), (0, 1), sampling=Sampling.pooled(n))
        for _ in range(800)
    )
    found = np.mean([run.compare().p("guarded")[0] <= 0.05 for run in runs])
    assert found == pytest.approx(0.8, abs=0.03)


def test_the_command_needs_no_pilot(cli, tmp_path):
    done = cli("plan", "--gap", "0.05", "--disagreement", "0.2", "-o", tmp_path / "out")
    assert (done.status, "about 660 examples" in done.out) == (0, True), done.out
    saved = pd.read_csv(tmp_path / "out/tables/plan.csv")
    assert list(saved.columns) == COLUMNS
    assert truescore.load(tmp_path / "out").examples_needed == saved.examples[0]


def test_one_systems_pilot_lends_its_clusters():
    scores = np.repeat(np.random.default_rng(0).random(100) < 0.7, 4) * 1
    pilot = pd.DataFrame({"model": "a", "example": range(400), "score": scores})
    alone = truescore.plan(pilot, gap=0.03, disagreement=0.15).examples_needed
    grouped = truescore.plan(pilot.assign(cluster=pilot.example // 4), gap=0.03, disagreement=0.15)
    assert grouped.examples_needed == pytest.approx(4 * alone, rel=0.1)


@pytest.mark.parametrize(
    ("pilot", "flags", "cause"),
    [
        (None, "--disagreement 0.1", "needs --gap"),
        (None, "--gap 0 --disagreement 0.1", "above zero"),
        (None, "--gap 2 --disagreement 0.1", "pass --gap 0.02"),
        (None, "--gap 0.2 --disagreement 0.1", "more than --disagreement"),
        (None, "--gap 0.02", "--disagreement SHARE"),
        (None, "--gap 0.02 --disagreement 0.1 --cluster prompt", "needs a pilot"),
        (None, "--gap 0.02 --disagreement 0.1 --cost hour=3", "--cost cannot be"),
        (None, "--gap 0.02 --disagreement 0.1 --cost label=3", "--correct-by"),
        (split(5, 3, 50), "--gap 1.5", "off the scale"),
        (split(5, 3, 50)[:1], "--gap 0.02", "--disagreement SHARE"),
        (split(0, 0, 50), "--gap 0.02", "no noise to plan for"),
    ],
)
def test_refusals(cli, tmp_path, pilot, flags, cause):
    files = [] if pilot is None else [tmp_path / "pilot.csv"]
    for file in files:
        wide(pilot).to_csv(file, index=False)
    done = cli("plan", *files, *flags.split(), "-o", tmp_path / "out")
    assert (done.status, cause in done.err) == (2, True), done.err


def test_runs_that_differ_only_by_chance_are_not_called_hopeless(tmp_path):
    def pilot(seed):
        rng = np.random.default_rng(seed)
        tables = (wide(1 * (rng.random((2, 200)) < 0.6), seed=run) for run in range(3))
        long = pd.concat(tables).melt(["example", "seed"], var_name="judge", value_name="score")
        return truescore.plan(long, gap=0.03)

    plans = list(map(pilot, range(20)))
    unsure = [each for each in plans if each.like_pilot.examples is None]
    assert len(unsure) > 5
    assert sum(each.like_pilot.examples_low is None for each in unsure) <= 2
    text = page_text(next(each for each in unsure if each.like_pilot.examples_low), tmp_path)
    assert "The pilot cannot tell whether three runs" in text
    assert "four times the examples" not in text
    for way in (way for each in plans for way in each.by_repeats):
        sizes = [size or np.inf for size in (way.examples_low, way.examples, way.examples_high)]
        assert sizes == sorted(sizes)


def test_a_plan_on_skewed_scores_allows_for_the_wider_limits_of_a_larger_run():
    """With the pilot's own limits, about half of these runs find the gap."""
    rng, found = np.random.default_rng(0), []

    def draw(n):
        return rng.lognormal(size=(2, n)) + np.c_[[0.4, 0]]

    for _ in range(60):
        size = truescore.plan(wide(draw(200)), gap=0.4).like_pilot.examples_high
        run = MeanScore(draw(size), False, sampling=Sampling.pooled(size))
        found.append(run.compare().p("guarded")[0] <= 0.05)
    assert np.mean(found) >= 0.8
