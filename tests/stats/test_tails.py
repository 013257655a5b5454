"""Computed tails against published values, closed forms and brute force."""

import itertools
from collections import Counter
from functools import reduce

import numpy as np
import pytest
from scipy import stats
from support import split

from truescore.stats import convolution, differences, inversion
from truescore.stats.batches import Stack
from truescore.stats.design import make_design
from truescore.stats.guard import plan_guard
from truescore.stats.pairs import compare_all, compare_each, compare_stacks

DRAWS = 400_000


def compare(scores, subset=None, macro=False, cluster=None, verdicts=False):
    subset = np.zeros(scores.shape[1], dtype=int) if subset is None else subset
    weights = np.ones(subset.max() + 1) if macro else None
    design = make_design(subset, subset_weights=weights, cluster=cluster)
    return compare_all(scores, design, verdicts=verdicts, alpha=0.05)


@pytest.mark.parametrize("distinct", [2, 7, 60])  # the last has its spectrum from an FFT
@pytest.mark.parametrize("draws", [9, 64, 75])
def test_the_convolved_bootstrap_tail_matches_one_draw_after_another(distinct, draws):
    whole = np.arange(draws) % distinct * 3 + (np.arange(draws) == 0)
    mass = reduce(np.convolve, [np.bincount(whole) / draws] * draws)
    step = 1 / np.sqrt(draws * whole.var())
    values = (whole - whole.mean()) * step
    for total in np.linspace(-2, len(mass) + 2, 41).astype(int):
        found = convolution.bootstrap_tail(
            values, np.ones(draws), step, (total - whole.sum()) * step
        )
        assert found == pytest.approx(mass[max(total, 0) :].sum(), abs=1e-12)


@pytest.mark.parametrize(
    ("wins", "losses", "n", "bootstrap", "sign_flip"),
    [
        (15, 3, 164, 0.00352, 0.00754),
        (10, 1, 47, 0.00307, 0.0117),
        (4, 0, 164, 0.0349, 0.125),
        (78, 49, 2985, 0.0109, 0.0127),
        (0, 0, 28, 1, 1),
    ],
)
def test_reference_splits(wins, losses, n, bootstrap, sign_flip):
    found = compare(split(wins, losses, n))
    assert found.p("bootstrap")[0] == pytest.approx(bootstrap, rel=0.02)
    assert found.p("sign-flip")[0] == pytest.approx(sign_flip, rel=0.02)
    assert found.p("guarded")[0] == max(found.p("bootstrap")[0], found.p("sign-flip")[0])


@pytest.mark.parametrize("seed", range(30))
def test_pooled_verdicts_match_the_exact_bootstrap_and_mcnemar(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([5, 28, 300, 3000]))
    wins, losses, _ = rng.multinomial(n - 1, rng.dirichlet([2, 2, 6]))
    wins += 1
    discordant = np.arange(n + 1)
    chance, share = stats.binom.pmf(discordant, n, (wins + losses) / n), wins / (wins + losses)
    below = chance @ stats.binom.cdf(discordant // 2, discordant, share)
    above = chance @ stats.binom.cdf(discordant // 2, discordant, 1 - share)
    found = compare(split(wins, losses, n))
    assert found.p("bootstrap")[0] == pytest.approx(
        min(1, 2 * below, 2 * above), rel=0.02, abs=1e-10
    )
    assert found.p("sign-flip")[0] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def random_sums(rows, rng):
    """Each takes one value from every row. One draw picks from all the sums of a few rows."""
    sums, few = np.zeros(DRAWS), int(15 / np.log2(rows.shape[1]))
    for start in range(0, len(rows), few):
        possible = reduce(np.add.outer, rows[start : start + few]).ravel()
        sums += possible[rng.integers(len(possible), size=DRAWS)]
    return sums


def brute_force(scores, subset, macro, cluster, rng):
    """Both p-values by sampling, written from their definitions."""
    d, sizes = scores[0] - scores[1], np.bincount(subset)
    w = 1 / (len(sizes) * sizes[subset]) if macro else np.full(len(d), 1 / len(d))
    centre = (np.bincount(subset, d) / sizes)[subset] if macro else d.mean()
    unit = np.arange(len(d)) if cluster is None else cluster
    gap, centred, signed = w @ d, np.bincount(unit, w * (d - centre)), np.bincount(unit, w * d)
    replicates = gap + random_sums(np.tile(centred, (len(centred), 1)), rng)
    flips = random_sums(np.c_[signed, -signed], rng)
    tail = min(np.mean(replicates <= 1e-12), np.mean(replicates >= -1e-12))
    return min(1, 2 * tail), np.mean(np.abs(flips) >= abs(gap) - 1e-12)


SCORES = {
    "verdicts": lambda rng, n: (rng.random((2, n)) < [[0.9], [0.8]]).astype(float),
    "halves": lambda rng, n: np.minimum(1, rng.integers(0, [[4], [3]], (2, n)) / 2),
    "skewed": lambda rng, n: rng.lognormal([[0.6], [0]], 1.5, (2, n)),
    "normal": lambda rng, n: rng.normal([[0.25], [0]], 1, (2, n)),
    "mostly equal": lambda rng, n: rng.normal([[0.8], [0]], 1, (2, n)) * (rng.random(n) < 0.15),
}
DESIGNS = {
    "pooled": ([80], False, None),
    "near a lattice": ([46, 47], True, None),
    "unequal weights": ([9, 40, 110], True, None),
    "five clusters": ([60], False, 5),
    "twelve clusters": ([90], False, 12),
    "weights and clusters": ([50, 100], True, 37),
}


@pytest.mark.parametrize(("kind", "design"), list(itertools.product(SCORES, DESIGNS)))
def test_tails_are_within_a_tenth_of_brute_force(kind, design):
    sizes, macro, clusters = DESIGNS[design]
    subset, rng = np.repeat(np.arange(len(sizes)), sizes), np.random.default_rng(5)
    cluster = None if clusters is None else np.arange(len(subset)) % clusters
    checked = 0
    while checked < 2:
        scores = SCORES[kind](rng, len(subset))
        found = compare(scores, subset, macro, cluster)
        ours = found.p("bootstrap")[0], found.p("sign-flip")[0]
        if 0.003 < min(ours) < 0.3:
            assert ours == pytest.approx(brute_force(scores, subset, macro, cluster, rng), rel=0.1)
            checked += 1


@pytest.mark.parametrize(
    ("sizes", "wins", "losses"), [((1000, 1001), 70, 50), ((300, 451), 45, 30)]
)
def test_many_units_near_a_lattice(sizes, wins, losses):
    scores = np.hstack([split(wins, losses, size) for size in sizes])
    net = 2 * np.arange(wins + losses + 1) - wins - losses
    chance = stats.binom.pmf(np.arange(len(net)), wins + losses, 0.5)
    sums = np.add.outer(net * sizes[1], net * sizes[0])
    exact = np.outer(chance, chance)[np.abs(sums) >= (wins - losses) * sum(sizes)].sum()
    found = compare(scores, np.repeat([0, 1], sizes), macro=True)
    assert found.p("sign-flip")[0] == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize("seed", range(60))
def test_p_values_are_probabilities_that_ignore_scale_and_order(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([2, 3, 7, 40, 400]))
    scores = np.vstack([draw(rng, n) for draw in SCORES.values()] + [np.ones(n), np.zeros(n)])
    subset = np.sort(np.arange(n) % rng.integers(1, 4))
    layout = subset, seed % 2 == 0, np.arange(n) % 9 if seed % 3 == 0 else None
    scores = scores[rng.choice(len(scores), 4, replace=False)]
    found, scaled = compare(scores, *layout), compare(-1e6 * scores, *layout)
    for test in ("bootstrap", "sign-flip"):
        assert np.all((found.p(test) >= 0) & (found.p(test) <= 1))
        assert scaled.p(test) == pytest.approx(found.p(test), rel=0.01, abs=1e-10)


def test_collapsing_and_batching_change_nothing(monkeypatch):
    rng = np.random.default_rng(3)
    scores = rng.integers(0, 3, (7, 400)) / 2
    layout = np.repeat([0, 1, 2], [50, 150, 200]), True, np.r_[0:300, np.arange(100) // 4 + 300]
    fast = compare(scores, *layout)
    monkeypatch.setattr(differences, "_MOST_LEVELS", 0)
    monkeypatch.setattr(differences, "_BATCH_CELLS", 1500)
    naive = compare(scores, *layout)
    assert fast.se == pytest.approx(naive.se)
    assert fast.p("bootstrap") == pytest.approx(naive.p("bootstrap"), rel=0.01)
    assert fast.p("sign-flip") == pytest.approx(naive.p("sign-flip"), rel=0.01)


LUMPY = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(0, 1.5, shape),
    "cents": lambda rng, shape: rng.lognormal(size=shape).round(2),
    "nearly whole": lambda rng, shape: rng.integers(3, size=shape) + rng.normal(0, 0.01, shape),
}


def without_inversion(monkeypatch):
    monkeypatch.setattr(inversion, "upper_tail", lambda _, values, *a, **k: values[:, 0] * np.nan)


@pytest.mark.parametrize("n", [14, 30, 120])
@pytest.mark.parametrize("kind", LUMPY)
def test_inversion_agrees_with_convolution_into_the_far_tail(kind, n, monkeypatch):
    scores = LUMPY[kind](np.random.default_rng(n), (5, n))
    scores[0] += 1
    inverted = compare(scores)
    without_inversion(monkeypatch)
    monkeypatch.setattr(convolution, "_FINE_GRID", 2**17 if n > 100 else 2**14)
    convolved = compare(scores)
    for test in ("bootstrap", "sign-flip"):
        assert inverted.p(test) == pytest.approx(convolved.p(test), rel=0.05, abs=1e-10)


@pytest.mark.parametrize("design", DESIGNS)
def test_on_verdicts_inversion_is_exact_or_not_used(design, monkeypatch):
    sizes, macro, clusters = DESIGNS[design]
    subset = np.repeat(np.arange(len(sizes)), sizes)
    layout = subset, macro, None if clusters is None else np.arange(len(subset)) % clusters
    scores = np.vstack([SCORES["halves"](np.random.default_rng(s), len(subset)) for s in (0, 1)])
    inverted = compare(scores, *layout, verdicts=True)
    without_inversion(monkeypatch)
    convolved = compare(scores, *layout, verdicts=True)
    for test in ("bootstrap", "sign-flip"):
        assert inverted.p(test) == pytest.approx(convolved.p(test), rel=1e-7, abs=1e-13)


def test_enumerating_rounded_values_matches_every_pattern_of_signs():
    values = np.random.default_rng(0).normal(0.4, 1, 20)
    values /= np.linalg.norm(values)
    signs = 1 - 2 * (np.arange(2**20)[:, None] >> np.arange(20) & 1).astype(np.int8)
    exact = np.mean(signs @ values >= abs(values.sum()) - 1e-12)
    assert convolution.sign_flip_tail(values, np.ones(20), 0.0) == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("distinct", [3, 6, 12, 60])
@pytest.mark.parametrize("most_counted", [1000, -1], ids=["counted", "transformed"])
def test_tails_on_a_lattice_match_a_count_in_whole_numbers(distinct, most_counted, monkeypatch):
    rng = np.random.default_rng(distinct)
    sizes = rng.choice(np.arange(1, 90), distinct, replace=False)
    whole = rng.choice(sizes, 120) * rng.choice([-1, 1], 120, p=[0.4, 0.6])
    ways = Counter({0: 1})
    for size in whole.tolist():
        ways = sum((Counter({s + x: n for s, n in ways.items()}) for x in (size, -size)), Counter())
    exact = sum(n for s, n in ways.items() if s >= abs(whole.sum())) / 2**120
    monkeypatch.setattr(convolution, "_MOST_COUNTED_UNITS", most_counted)
    step = 1 / np.linalg.norm(whole)
    found = convolution.sign_flip_tail(whole * step, np.ones(120), step)
    assert found == pytest.approx(exact, rel=1e-9)


def columns(compared):
    fields = {name: value for name, value in vars(compared).items() if value is not None}
    return fields.pop("p_values") | fields


@pytest.mark.parametrize("kind", ["verdicts", "skewed"])
@pytest.mark.parametrize("cells", [100, 2000])
def test_tables_compared_together_get_their_own_results(kind, cells, monkeypatch):
    rng, verdicts = np.random.default_rng(1), kind == "verdicts"
    tables = np.array([SCORES[kind](rng, 120).reshape(4, 60) for _ in range(7)])
    design = make_design(np.zeros(60, dtype=int), cluster=np.minimum(np.arange(60), 50))
    tests = itertools.cycle(["guarded", "sign-flip", "worst-case"])
    guards = [plan_guard(table, verdicts=verdicts, test=next(tests)) for table in tables]
    alone = [
        compare_all(table, design, verdicts=verdicts, alpha=0.05, guard=guard)
        for table, guard in zip(tables, guards, strict=True)
    ]
    monkeypatch.setattr(differences, "_BATCH_CELLS", cells)
    together = compare_each(tables, design, verdicts=verdicts, alpha=0.05, guards=guards)
    for one, other in zip(alone, together, strict=True):
        assert columns(other).keys() == columns(one).keys()
        for name, value in columns(one).items():
            assert columns(other)[name] == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize("kind", SCORES)
def test_tables_of_unlike_sizes_tested_together_get_their_own_results(kind):
    rng, choices, stacks = np.random.default_rng(4), {"verdicts": kind == "verdicts"}, []
    for n in (2, 7, 8, 9, 30, 33, 40, 41):
        scores, design = SCORES[kind](rng, 2 * n).reshape(4, n), make_design(np.zeros(n, dtype=int))
        guard = plan_guard(scores, test="worst-case", **choices)
        stacks.append(Stack(scores[None], design, [guard] if n % 3 else None))
    for stack, found in zip(stacks, compare_stacks(stacks, alpha=0.05, **choices), strict=True):
        (alone,) = compare_stacks([stack], alpha=0.05, **choices)
        assert columns(found).keys() == columns(alone).keys()
        for name, value in columns(alone).items():
            assert columns(found)[name] == pytest.approx(value, rel=1e-5, nan_ok=True)


@pytest.mark.parametrize("guarded", [False, True])
def test_only_unwatched_and_decisive_p_values_give_way_to_bounds(guarded):
    scores = np.random.default_rng(0).normal(np.linspace(0, 2, 12)[:, None], 1, (12, 400))
    design = make_design(np.zeros(400, dtype=int))
    guards = [plan_guard(scores, verdicts=False)] if guarded else None
    stacks = [Stack(scores[None], design, guards, rows) for rows in (None, np.array([0]))]
    exact, quick = (
        each.p("guarded") for each in compare_stacks(stacks, verdicts=False, alpha=0.05)
    )
    bounded = ~np.isclose(quick, exact, rtol=1e-6, atol=0)
    assert bounded.any()
    assert not bounded[:11].any()
    assert np.all((exact < quick) & (quick <= 1e-11), where=bounded)
