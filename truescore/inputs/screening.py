"""Apply the tie and missing-score policies, and account for all that they set aside."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from truescore.core import rewardbench
from truescore.core.arrays import Bools, Floats, Ints
from truescore.core.errors import InputError, listing, nearest
from truescore.core.notices import Topic
from truescore.inputs.observations import Observations
from truescore.inputs.verdicts import Verdicts

_SMALLEST_BENCHMARK = 10  # examples; a smaller subset can be missed by a few blanks


class Policies(Protocol):
    """The settings that decide which scores are used."""

    @property
    def weights(self) -> str | Mapping[str, float]: ...
    @property
    def missing(self) -> str: ...
    @property
    def ties(self) -> str: ...
    @property
    def max_tie_rate(self) -> float: ...
    @property
    def min_coverage(self) -> float: ...
    @property
    def lower_is_better(self) -> bool: ...


@dataclass(frozen=True)
class SetAside:
    judge: str
    cause: str  # "ties" or "coverage"
    share: float


@dataclass(frozen=True)
class Screened:
    """A complete J by n table, with judges in the order of their names."""

    judges: tuple[str, ...]
    subsets: tuple[str, ...]
    subset: Ints
    scores: Floats
    clusters: Ints | None
    crossed: tuple[Ints, ...]  # groupings that cut across the clusters
    subset_weights: Floats | None  # None when pooled
    excluded: tuple[SetAside, ...]
    kept: Bools  # over the unscreened judges
    dropped: Bools  # over the unscreened examples: some judge has no score
    unweighted: Bools  # over the unscreened examples: their subset has weight zero
    gaps: Ints  # (J,) examples that each judge has no score for
    used: Bools  # over the unscreened examples
    observations: Observations  # of the kept judges and used examples


def screen(verdicts: Verdicts, settings: Policies) -> Screened:
    _check_policies(verdicts, settings)
    _refuse_cut_short(verdicts, settings.min_coverage)
    weights = subset_weights(verdicts.subsets, settings.weights)
    wanted = np.ones(len(verdicts.subset), dtype=bool)
    if weights is not None:
        wanted = weights[verdicts.subset] > 0
    scored = ~np.isnan(verdicts.scores) & wanted
    kept, excluded = _screen_judges(verdicts, scored, settings)

    scored = scored[kept]
    used = wanted if settings.missing == "zero" else np.asarray(scored.all(axis=0))
    # Counting gaps as zero must not hide ids that never match.
    disjoint = len(scored) > 1 and scored.sum(axis=0).max() < 2
    if used.sum() < 2 or disjoint:
        raise InputError(
            f"{listing(verdicts.origin.files, 3)}: the {verdicts.noun}s have scores on "
            f"{scored.all(axis=0).sum()} shared examples, and a comparison needs two or more. "
            + _cause_of_gaps(verdicts)
        )
    cells = np.ix_(kept, used)
    scores = verdicts.scores if kept.all() and used.all() else verdicts.scores[cells]
    if settings.ties == "zero" and verdicts.tie_shares is not None:
        scores = scores - verdicts.tie_shares[cells] / 2
    if settings.missing == "zero":
        scores = np.nan_to_num(scores)
        if verdicts.scored_shares is not None:
            scores *= verdicts.scored_shares[cells]

    clusters = None if verdicts.clusters is None else verdicts.clusters[used]
    if clusters is not None and clusters.min() == clusters.max():
        raise InputError(
            "every example is in the same cluster, so no error can be estimated. "
            "Name another column with --cluster, or pass --cluster none."
        )
    present, subset = np.unique(verdicts.subset[used], return_inverse=True)
    if weights is not None and settings.weights != "macro":
        _refuse_lost_weight(verdicts.subsets, weights, present)
    observations = verdicts.observations.take(kept, used)
    if repeats := observations.repeats:
        observations = replace(observations, repeats=repeats.under(settings.ties, settings.missing))
    if tallies := observations.tallies:
        tallies = tallies.under(settings.missing)
        observations = replace(observations, tallies=tallies)
        if tallies.k > 1 and settings.missing == "zero":  # pass@k is not linear in the blanks
            scores, by_run = tallies.scores, tallies.by_run(tallies.measure, tallies.k)
            runs = observations.runs and replace(observations.runs, scores=by_run)
            observations = replace(observations, repeats=runs)
    return Screened(
        judges=tuple(name for name, keep in zip(verdicts.judges, kept, strict=True) if keep),
        subsets=tuple(verdicts.subsets[s] for s in present),
        subset=subset,
        scores=scores,
        clusters=clusters,
        crossed=tuple(groups[used] for groups in verdicts.crossed.values()),
        subset_weights=None if weights is None else weights[present] / weights[present].sum(),
        excluded=excluded,
        kept=kept,
        dropped=wanted & ~used,
        unweighted=~wanted,
        gaps=wanted.sum() - scored.sum(axis=1),
        used=used,
        observations=observations,
    )


def _refuse_cut_short(verdicts: Verdicts, least: float) -> None:
    """The tries that finish first are no fair sample: they are the quick ones, or one subject."""
    if (log := verdicts.cut_short) and log.share < least - 1e-12:
        floor = np.floor(100 * log.share + 1e-9) / 100
        raise InputError(
            f"{log.file}: the log was cut short or did not finish. It holds "
            f"{f'{floor:.0%}' if floor else 'under 1%'} of what was to be run, and no log of its "
            "task holds more. The part that was run may be easier or harder than the rest. Finish "
            f"the run, or to rank on that part alone, pass --min-coverage {floor:g}."
        )


def _refuse_lost_weight(subsets: tuple[str, ...], weights: Floats, present: Ints) -> None:
    if len(lost := np.setdiff1d(np.flatnonzero(weights), present)):
        raise InputError(
            f"weights: no example of {listing(subsets[s] for s in lost)} has a score from every "
            "judge, so the weighted score cannot be formed. Raise --min-coverage to exclude the "
            "judges that lack it, or pass --missing zero."
        )


def zero_is_worst(verdicts: Verdicts, settings: Policies) -> bool:
    return not settings.lower_is_better and not np.any(verdicts.scores < 0)


def _check_policies(verdicts: Verdicts, settings: Policies) -> None:
    if settings.ties == "zero" and not verdicts.are_verdicts:
        raise InputError(
            "--ties zero needs verdicts of 0, 1/2 and 1, and these scores take other values, "
            "among which 0.5 is no tie. Drop --ties zero."
        )
    if settings.missing == "zero" and not zero_is_worst(verdicts, settings):
        raise InputError(
            "--missing zero counts a gap as the worst score, but some of these scores are "
            "below zero. Use --missing common."
        )


def _cause_of_gaps(verdicts: Verdicts) -> str:
    """Where every system has a row for every example, the ids are not to blame."""
    if verdicts.repeats is not None and not verdicts.repeats.all():
        return "Check that they use the same example ids and subset names."
    warnings = [note.text for note in verdicts.origin.notices if note.topic == Topic.WARNING]
    return " ".join(["The other scores are blank.", *warnings])


def _screen_judges(
    verdicts: Verdicts, scored: Bools, settings: Policies
) -> tuple[Bools, tuple[SetAside, ...]]:
    tied = verdicts.tie_rates > settings.max_tie_rate
    coverage = scored.sum(axis=1) / max(1, scored[~tied].any(axis=0).sum())
    least = settings.min_coverage if settings.missing == "common" else 0.0
    kept = ~tied & (coverage >= least) & (coverage > 0)
    if least:
        kept = _allowing_for_whole_subsets(verdicts.subset, scored, kept, ~tied, least)
    if not kept.any():
        where = listing(verdicts.origin.files, 3)
        if tied.all():
            raise InputError(
                f"{where}: every {verdicts.noun} has ties on over {settings.max_tie_rate:.0%} of "
                "its verdicts, which suggests a parsing failure. If the ties are real, pass "
                "--max-tie-rate 1."
            )
        raise InputError(
            f"{where}: the {verdicts.noun}s have {scored[~tied].all(axis=0).sum()} shared "
            f"examples, and none covers {least:.0%} of all examples (the most is "
            f"{coverage[~tied].max():.0%}). {_cause_of_gaps(verdicts)} Or lower --min-coverage."
        )
    return kept, tuple(
        SetAside(verdicts.judges[j], "ties", float(verdicts.tie_rates[j]))
        if tied[j]
        else SetAside(verdicts.judges[j], "coverage", float(coverage[j]))
        for j in np.flatnonzero(~kept)
    )


def _allowing_for_whole_subsets(
    subset: Ints, scored: Bools, kept: Bools, sound: Bools, least: float
) -> Bools:
    """In a ragged suite, one judge's lack of a benchmark must not drop it for all the others."""
    sizes = np.bincount(subset)
    if len(sizes) < 2 or scored[sound].all():
        return kept
    has = np.array([np.bincount(subset[row], minlength=len(sizes)) > 0 for row in scored])
    benchmarks = (sizes >= _SMALLEST_BENCHMARK) & has[sound].any(axis=0)
    if (whole := kept & has[:, benchmarks].all(axis=1)).sum() > 1:
        return np.asarray(whole)
    shared = np.asarray(has[sound].all(axis=0))
    if kept.any() or not (shared & benchmarks).any():
        return kept
    # No judge has the whole suite, so they are ranked on the subsets that all have.
    return np.asarray(sound & (scored[:, shared[subset]].mean(axis=1) >= least))


def subset_weights(subsets: tuple[str, ...], given: str | Mapping[str, float]) -> Floats | None:
    if given == "pooled":
        return None
    if given == "macro":
        return np.ones(len(subsets))
    weights = rewardbench.official_weights(subsets) if isinstance(given, str) else given
    for name, weight in weights.items():
        if name not in subsets:
            raise InputError(f"weights: the data has no subset {name!r}. {nearest(name, subsets)}")
        if weight < 0:
            raise InputError(f"weights: {name!r} has the negative weight {weight:g}.")
    if absent := [name for name in subsets if name not in weights]:
        raise InputError(
            f"weights: none is given for {listing(absent)}. Give each subset one; 0 leaves it out."
        )
    if not any(weights.values()):
        raise InputError("weights: all are zero. Give at least one subset a positive weight.")
    return np.array([weights[name] for name in subsets])
