"""Which ranks are real?"""

from typing import Any

import numpy as np

from truescore.core.arrays import nan_as_none, shared_counts
from truescore.ranking.options import RankingSettings
from truescore.ranking.ranked import Ranked
from truescore.ranking.records import Pairs, Standing, Summary
from truescore.stats import power, ranks
from truescore.stats.multiplicity import adjust, next_threshold, passes
from truescore.stats.pairs import Comparisons


def rank_judges(board: Ranked) -> tuple[list[Standing], Pairs, Summary]:
    """Adjust all pairs as one family, and say which ranks that leaves open.

    A rank range holds every rank that the distinguishable pairs allow, and a tier ends only where
    every pair across is distinguishable. The adjustment is that of Holm (1979), or of Benjamini
    and Hochberg (1995).

    Args:
        board: Any ranking.

    Returns:
        Each judge's standing, best first; every pair; and counts of both.
    """
    settings, compared, verdicts = board.settings, board.comparisons, board.counts_verdicts
    judges, examples = len(board.judges), board.examples
    p = compared.p(settings.test)
    adjusted = adjust(p, settings.correction)
    decided = adjusted <= settings.alpha

    scores = board.estimates
    best, worst = ranks.rank_ranges(judges, compared.a, compared.b, decided)
    tier = ranks.tiers(judges, compared.a, compared.b, decided)
    standings = [
        Standing(
            rank=int(board.ranks[j]),
            judge=name,
            score=scores.value[j],
            se=scores.se[j],
            low=scores.low[j],
            high=scores.high[j],
            rank_low=int(best[j]),
            rank_high=int(worst[j]),
            tier=int(tier[j]),
            n=examples,
        )
        for j, name in enumerate(board.judges)
    ]

    threshold = next_threshold(
        max(len(p), 1), int(decided.sum()), settings.alpha, settings.correction
    )
    evidence = compared.se, compared.effective_examples, compared.df
    unseen = np.where(decided, 0.0, compared.unseen)  # only the undecided are planned for
    detectable = power.detectable_gap(*evidence, threshold, verdicts=verdicts, unseen=unseen)
    growth = power.growth_needed(
        compared.gap, *evidence, threshold, verdicts=verdicts, unseen=unseen
    )
    if compared.runs:
        detectable = np.maximum(detectable, compared.runs.detectable(threshold))
        growth = np.maximum(growth, compared.runs.growth(compared.gap, threshold))
    # Where the approximation calls an undecided gap detectable, it does not fit this pair.
    plannable = ~decided & ~(np.abs(compared.gap) >= detectable) & ~(growth <= 1)
    pairs = Pairs(
        a=shared_counts(compared.a),
        b=shared_counts(compared.b),
        gap=compared.gap.tolist(),
        se=compared.se.tolist(),
        low=nan_as_none(compared.low),
        high=nan_as_none(compared.high),
        p=p.tolist(),
        p_adjusted=adjusted.tolist(),
        distinguishable=decided.tolist(),
        detectable_gap=nan_as_none(np.where(plannable, detectable, np.nan)),
        examples_needed=nan_as_none(np.where(plannable, np.ceil(growth * examples), np.nan)),
        **_usually_better(compared, settings),
    )

    excludes_zero = (compared.low > 0) | (compared.high < 0)
    by_bootstrap = passes(compared.p("bootstrap"), settings.correction, settings.alpha)
    inside = decided & (tier[compared.a] == tier[compared.b])
    summary = Summary(
        pairs=len(p),
        distinguishable=int(decided.sum()),
        adjacent_distinguishable=int(decided[compared.b == compared.a + 1].sum()),
        threshold=threshold,
        undecided_excluding_zero=int((~decided & excludes_zero).sum()),
        decided_including_zero=int((decided & (compared.low <= 0) & (compared.high >= 0)).sum()),
        guard_changed=int((by_bootstrap & ~decided).sum()) if settings.guarded else 0,
        tiers_with_splits=np.unique(tier[compared.a[inside]]).tolist(),
    )
    return standings, pairs, summary


def _usually_better(compared: Comparisons, settings: RankingSettings) -> dict[str, Any]:
    """The sign test's columns of `Pairs`."""
    wins, losses, p = compared.wins, compared.losses, compared.p_sign
    if wins is None or losses is None or p is None:
        columns = "wins", "losses", "p_sign_adjusted", "usually"
        return {name: [None] * len(compared.gap) for name in columns}
    if settings.lower_is_better:
        wins, losses = losses, wins
    adjusted = adjust(p, settings.correction)
    side = np.where(adjusted <= settings.alpha, np.where(wins > losses, 1, 2), 0)
    return {
        "wins": shared_counts(wins.astype(int)),
        "losses": shared_counts(losses.astype(int)),
        "p_sign_adjusted": adjusted.tolist(),
        "usually": np.array([None, "a", "b"])[side].tolist(),
    }
