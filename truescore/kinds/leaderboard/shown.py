"""Which rows a figure shows when there are too many for all. Captions count them from here."""

from truescore.kinds.leaderboard.results import LeaderboardResults
from truescore.render.numbers import Scale

LABELLED = 20
_MOST_SUBSETS = 40
_BIGGEST_MOVERS = 5


def scale_of(results: LeaderboardResults) -> Scale:
    errors = (row.se for row in results.leaderboard)
    return Scale.fitting(errors, percent=results.data.are_fractions, alpha=results.settings.alpha)


def plotted_subsets(results: LeaderboardResults) -> list[int]:
    """Those with the smallest p-values, in order of their gaps."""
    assert results.featured
    pair = results.featured.by_subset
    clearest = sorted(range(len(pair.p)), key=lambda s: pair.p[s])[:_MOST_SUBSETS]
    return sorted(clearest, key=lambda s: (-round(pair.gap[s], 12), s))


def moved_judges(results: LeaderboardResults) -> list[int]:
    """The leaders, then those further down whose rank moves most."""
    assert results.rank_shift
    shift = results.rank_shift
    moves = [abs(a - b) for a, b in zip(shift.pooled_ranks, shift.weighted_ranks, strict=True)]
    rest = sorted((j for j in range(LABELLED, len(moves)) if moves[j]), key=lambda j: -moves[j])
    return [*range(min(LABELLED, len(moves))), *sorted(rest[:_BIGGEST_MOVERS])]
