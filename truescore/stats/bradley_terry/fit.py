"""Fit strengths by Newton's method, and estimate their covariance by the sandwich."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from truescore.core.arrays import Floats, Ints
from truescore.stats.bradley_terry.few_clusters import ByCluster, is_affordable
from truescore.stats.bradley_terry.votes import Votes
from truescore.stats.crossed import cells_of

_MOST_STEPS = 200
_LONGEST_STEP = 2.0
_CERTAIN = 30.0  # log odds


@dataclass(frozen=True)
class Exposure:
    """What one more cluster could do to each parameter. All are (P,).

    A covariate wins the votes that go the way of its sign.
    """

    wins: Floats  # over the parameter's information, as are its losses
    losses: Floats
    clusters: Floats  # in which it has a part
    moved: Floats  # how far it moves with one unit of log odds


@dataclass(frozen=True)
class Fit:
    """The strengths of J models and the effects of K covariates, in log odds. P is J + K."""

    strengths: Floats  # (J,), summing to zero
    effects: Floats  # (K,)
    covariance: Floats  # (P, P) the sandwich's, with the factor G/(G-1)
    naive_covariance: Floats  # (P, P) were all votes independent, and alike in their spread
    units: int  # G
    concentration: Floats  # (J,) the sum of the squared shares of a model's information by unit
    df: Floats  # (J,) from those shares
    by_cluster: ByCluster | None  # where the clusters are few
    exposure: Exposure | None  # where some cluster holds several votes
    # For each grouping that cuts across the units: the same fit by it, and by the cells of both.
    crossed: tuple[tuple["Fit", "Fit"], ...] = ()


@dataclass(frozen=True)
class _Rows:
    """Votes, or counts of like votes. The last parameters belong to the columns of `z`."""

    models: int
    a: Ints
    b: Ints
    z: Floats  # (rows, K)
    n: Floats | float
    wins: Floats

    @property
    def parameters(self) -> int:
        return self.models + int(self.z.shape[1])

    def chances(self, parameters: Floats) -> Floats:
        lead = parameters[self.a] - parameters[self.b]
        if self.z.size:
            lead += self.z @ parameters[self.models :]
        return np.asarray(scipy.special.expit(lead))

    def signed_sums(self, amounts: Floats) -> Floats:
        """X' amounts."""
        sums = np.bincount(self.a, amounts, self.models) - np.bincount(self.b, amounts, self.models)
        return np.append(sums, amounts @ self.z)

    def gram(self, weights: Floats) -> Floats:
        """X' diag(weights) X."""
        met = np.bincount(self.a * self.models + self.b, weights, self.models**2)
        met = met.reshape(self.models, -1) + met.reshape(self.models, -1).T
        square = np.zeros((self.parameters,) * 2)
        square[: self.models, : self.models] = np.diag(met.sum(axis=1)) - met
        for at, column in enumerate(self.z.T, self.models):
            square[at] = square[:, at] = self.signed_sums(weights * column)
        return square

    def take(self, rows: Ints) -> "_Rows":
        """Of single votes."""
        return _Rows(self.models, self.a[rows], self.b[rows], self.z[rows], 1.0, self.wins[rows])


def fit_strengths(votes: Votes) -> Fit | None:
    """Fit the model of Bradley and Terry (1952) by maximum likelihood.

    Args:
        votes: Among models that are all `rateable`. A tie is half a win.

    Returns:
        The fit, with its sandwich covariance; None if there is one unit, or no finite best fit.
    """
    a, b = votes.a.astype(np.intp), votes.b.astype(np.intp)
    z = np.empty((len(votes), 0)) if votes.covariates is None else votes.covariates
    each = _Rows(votes.models, a, b, z, 1.0, votes.share)
    counted, squares = (each, votes.share**2) if np.any(z != z[:1]) else _counted(votes, z[:1])
    is_one_unit = len(votes) < 2 or not all(map(np.ptp, votes.groupings))
    if is_one_unit or (parameters := _newton(counted)) is None:
        return None

    def by(groups: Ints | None) -> Fit:
        return _with_errors(each, counted, squares, parameters, groups)

    if votes.cluster is None:
        return by(None)
    fits = tuple((by(groups), by(cells_of(votes.cluster, groups))) for groups in votes.crossed)
    return replace(by(votes.cluster), crossed=fits)


def _with_errors(
    each: _Rows, counted: _Rows, squares: Floats, parameters: Floats, groups: Ints | None
) -> Fit:
    """The sandwich over these groups of votes, or over single votes."""
    cluster = None if groups is None else _renumbered(groups)
    units = len(each.a) if cluster is None else int(cluster.max()) + 1
    chance = counted.chances(parameters)
    spread = chance * (1 - chance)
    residual_squares = np.maximum(squares - 2 * chance * counted.wins + counted.n * chance**2, 0)
    bread = _inverse(counted.gram(counted.n * spread), each.models)
    by_cluster = None
    if cluster is None:
        meat = counted.gram(residual_squares)
        model, information, copies = _both_sides(counted, spread)
    else:
        chances = each.chances(parameters)
        scores, model, information = _by_cluster(each, chances, cluster, units)
        meat, copies = (scores.T @ scores).toarray(), np.ones(len(model))
        if is_affordable(units, each.parameters):
            members = np.split(np.argsort(cluster), np.cumsum(np.bincount(cluster))[:-1])
            grams = [each.take(at).gram(chances[at] * (1 - chances[at])) for at in members]
            by_cluster = ByCluster(bread, np.array(grams), scores.toarray(), each.models)
    dispersion = residual_squares.sum() / np.sum(counted.n * spread)

    held = np.bincount(model, copies * information).astype(float)
    share, exposure = information / held[model], None
    if units < len(each.a):
        exposure = _exposure(each, held, np.bincount(model), np.diag(bread), units)
    strengths, effects = np.split(parameters, [each.models])
    return Fit(
        strengths=strengths - strengths.mean(),
        effects=effects,
        covariance=bread @ meat @ bread * units / (units - 1),
        naive_covariance=(dispersion or 1.0) * bread,
        units=units,
        concentration=np.bincount(model, copies * share**2).astype(float),
        df=_degrees_of_freedom(model, share, copies),
        by_cluster=by_cluster,
        exposure=exposure,
    )


def _exposure(
    votes: _Rows, held: Floats, clusters: Ints, variances: Floats, units: int
) -> Exposure:
    """`held` and `clusters` are each model's information and count of clusters."""
    sides, won, z = np.append(votes.a, votes.b), votes.wins, votes.z
    wins = np.bincount(sides, np.append(won, 1 - won))
    size = np.abs(z).sum(axis=0)
    towards = won @ z.clip(0) - (1 - won) @ z.clip(None, 0)
    typical = (z**2).sum(axis=0) / size
    information = np.append(held, 1 / (variances[votes.models :] * typical))
    return Exposure(
        wins=np.append(wins, towards) / information,
        losses=np.append(np.bincount(sides) - wins, size - towards) / information,
        clusters=np.append(clusters, np.full(len(size), units)).astype(float),
        # A strength is measured from a mean that moves with it.
        moved=np.append(np.full(votes.models, 1 - 1 / votes.models), 1 / typical),
    )


def _degrees_of_freedom(model: Ints, share: Floats, copies: Floats) -> Floats:
    """Satterthwaite's, by model; G - 1 for equal units.

    A unit's variance grows as its size if its votes are independent, and as the square if they
    are copies. This takes the power halfway between.
    """
    variance = share**1.5
    squares = copies * variance**2 / np.maximum(1 - share, 1e-12)
    return np.asarray(np.bincount(model, copies * variance) ** 2 / np.bincount(model, squares))


def _counted(votes: Votes, z: Floats) -> tuple[_Rows, Floats]:
    """One row for each ordered pair that met, and its sum of squared shares. All have this `z`."""
    n = votes.tally()
    a, b = np.nonzero(n)
    wins, squares = (votes.tally(amount)[a, b] for amount in (votes.share, votes.share**2))
    return _Rows(votes.models, a, b, np.repeat(z, len(a), axis=0), n[a, b], wins), squares


def _renumbered(cluster: Ints) -> Ints:
    return np.asarray(np.cumsum(np.bincount(cluster) > 0)[cluster] - 1)


def _newton(rows: _Rows) -> Floats | None:
    parameters = np.zeros(rows.parameters)
    for _ in range(_MOST_STEPS):
        chance = rows.chances(parameters)
        information = rows.gram(rows.n * chance * (1 - chance))
        slope = rows.signed_sums(rows.wins - rows.n * chance)
        try:
            factor = scipy.linalg.cho_factor(_level_fixed(information, rows.models)[0])
        except np.linalg.LinAlgError:
            return None
        # A covariate that only repeats the strengths, or the other covariates, has nothing left.
        if np.any(np.diag(factor[0]) ** 2 < 1e-10 * np.diag(information)):
            return None
        step = scipy.linalg.cho_solve(factor, slope)
        longest = np.abs(step).max()
        parameters += step * min(1.0, _LONGEST_STEP / max(longest, 1e-300))
        if longest < 1e-9:
            # A covariate that tells the winners apart grows until the chances round to 0 and 1.
            is_finite = np.abs(rows.z @ parameters[rows.models :]).max() < _CERTAIN
            return parameters if is_finite else None
    return None


def _level_fixed(information: Floats, models: int) -> tuple[Floats, Floats]:
    """Adding one amount to every strength changes nothing, so that direction is held fixed.

    The second matrix is what that adds to the inverse.
    """
    level = np.zeros(len(information))
    level[:models] = models**-0.5
    size = np.trace(information) / len(information)
    fixed = np.outer(level, level)
    return information + size * fixed, fixed / size


def _inverse(information: Floats, models: int) -> Floats:
    invertible, added = _level_fixed(information, models)
    return np.asarray(np.linalg.inv(invertible) - added)


def _both_sides(rows: _Rows, spread: Floats) -> tuple[Ints, Floats, Floats]:
    copies = np.broadcast_to(rows.n, spread.shape)
    return np.concatenate([rows.a, rows.b]), np.tile(spread, 2), np.tile(copies, 2)


def _by_cluster(
    rows: _Rows, chance: Floats, cluster: Ints, units: int
) -> "tuple[scipy.sparse.csr_array, Ints, Floats]":
    """Each cluster's scores, and the information that it holds on each model."""

    def sums(amounts: list[Floats], parameters: list[Ints]) -> "scipy.sparse.csr_array":
        places = np.tile(cluster, len(amounts)), np.concatenate(parameters)
        return scipy.sparse.csr_array((np.concatenate(amounts), places), (units, rows.parameters))

    residual, spread, sides = rows.wins - chance, chance * (1 - chance), [rows.a, rows.b]
    covariates = [np.full(len(cluster), at) for at in range(rows.models, rows.parameters)]
    scores = sums([residual, -residual, *(residual * rows.z.T)], sides + covariates)
    information = sums([spread, spread], sides)
    return scores, information.indices.astype(np.intp), information.data
