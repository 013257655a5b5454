"""What the pairs that met say for themselves, beside what one strength a model predicts."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from truescore.core.arrays import Bools, Floats, Ints, pair_index
from truescore.stats.bradley_terry.votes import Votes
from truescore.stats.crossed import joint_sign_p


@dataclass(frozen=True)
class Meetings:
    """For all pairs a < b in row order. Rates are a's, and NaN where the two never met."""

    votes: Ints
    ties: Ints
    observed: Floats
    predicted: Floats
    net_units: Ints  # those that favour a, minus those that favour b
    p_even: Floats  # that each is as likely to win a unit
    p_fit: Floats  # that the prediction is right


def tally_meetings(votes: Votes, strengths: Floats, effects: Floats | None = None) -> Meetings:
    """Set each pair's own record beside what the strengths predict.

    Args:
        votes: Who met whom, and who won.
        strengths: (models,) in log odds.
        effects: (K,) of the votes' covariates, if they have any.

    Returns:
        Counts, win rates, and the raw p-values of a sign test over units and of a test of fit.
    """
    own, *others = (
        _tally(replace(votes, cluster=groups), strengths, effects)
        for groups in (votes.cluster, *votes.crossed)
    )
    if not others:
        return own
    each = own, *others
    return replace(
        own,
        p_even=joint_sign_p([by.p_even for by in each], [by.net_units for by in each]),
        p_fit=joint_sign_p([by.p_fit for by in each], [own.votes]),
    )


def _tally(votes: Votes, strengths: Floats, effects: Floats | None) -> Meetings:
    a, b = np.triu_indices(votes.models, 1)
    turned = votes.a > votes.b
    first, second = np.minimum(votes.a, votes.b).astype(np.intp), np.maximum(votes.a, votes.b)
    pair = pair_index(first, second, votes.models)
    share, predicted = (
        np.where(turned, 1 - votes.share, votes.share),
        scipy.special.expit(strengths[a] - strengths[b]),
    )

    def by_pair(index: Ints, amounts: Floats | Bools | None = None) -> Floats:
        return np.bincount(index, amounts, len(a)).astype(float)

    count, points, ties = by_pair(pair), by_pair(pair, share), by_pair(pair, share == 0.5)
    expected = predicted[pair]
    if votes.covariates is not None and effects is not None:
        lead = strengths[votes.a] - strengths[votes.b] + votes.covariates @ effects
        expected = scipy.special.expit(np.where(turned, -lead, lead))
        predicted = np.where(count > 0, by_pair(pair, expected) / count.clip(1), predicted)
    size: Floats | float = 1.0
    if votes.cluster is not None:  # from here on, a row is one cluster's votes on one pair
        keys, unit = np.unique(votes.cluster * np.int64(len(a)) + pair, return_inverse=True)
        pair, size = keys % len(a), np.bincount(unit).astype(float)
        share, expected = (np.bincount(unit, each).astype(float) for each in (share, expected))
    wins, losses = by_pair(pair, share > size / 2), by_pair(pair, share < size / 2)
    decisive = (wins + losses).astype(np.intp)
    # Uncentred squares keep the statistic under the root of the number of units.
    squares = by_pair(pair, (share - expected) ** 2)
    spread = np.sqrt(np.maximum(squares, np.maximum(count * predicted * (1 - predicted), 1e-300)))
    return Meetings(
        votes=count.astype(np.intp),
        ties=ties.astype(np.intp),
        observed=points / np.where(count > 0, count, np.nan),
        predicted=predicted,
        net_units=(wins - losses).astype(np.intp),
        p_even=np.minimum(1.0, 2 * scipy.special.bdtr(np.minimum(wins, losses), decisive, 0.5)),
        p_fit=2 * scipy.special.ndtr(-np.abs(points - count * predicted) / spread),
    )


def shortest_cycles(beats: Bools) -> list[list[int]]:
    """Find models that beat each other in a circle.

    Args:
        beats: (models, models) true where the row's model beats the column's.

    Returns:
        A shortest cycle of each strongly connected component: each model beats the next, and the
        last the first.
    """
    knot = scipy.sparse.csgraph.connected_components(beats, connection="strong")[1]
    cycles = []
    for members in (np.flatnonzero(knot == k) for k in np.flatnonzero(np.bincount(knot) > 1)):
        inside = beats[np.ix_(members, members)]
        distance, before = scipy.sparse.csgraph.shortest_path(
            inside, unweighted=True, return_predecessors=True
        )
        start, end = np.unravel_index(np.where(inside.T, distance, np.inf).argmin(), inside.shape)
        path = [end]
        while path[-1] != start:
            path.append(before[start, path[-1]])
        cycles.append(members[path[::-1]].tolist())
    return sorted(cycles)
