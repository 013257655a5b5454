"""Score every run with the shared estimator, and find each system's changes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.core.errors import InputError, listing
from truescore.core.privacy import public_name
from truescore.core.units import is_amount, unit_of_score, unused_units
from truescore.estimators.mean import MeanScore
from truescore.estimators.sampling import Sampling
from truescore.inputs.history import History
from truescore.inputs.options import HistoryReading
from truescore.inputs.run_folders import FEWEST_RUNS
from truescore.inputs.scales import refuse_doubtful
from truescore.inputs.screening import subset_weights
from truescore.inputs.steps import last_step_until
from truescore.sections.history.core import (
    Change,
    Data,
    Failure,
    HistoryResults,
    HistorySettings,
    System,
)
from truescore.stats.changes.detect import Detected, detect
from truescore.stats.changes.gate import open_drop
from truescore.stats.changes.series import Series, alike, find_outages


@dataclass(frozen=True)
class Track:
    """One system's runs that have enough to be searched, without its outages."""

    judge: str
    steps: list[str]
    examples: Ints  # the columns of the data that `series` holds
    series: Series
    found: Detected


@dataclass(frozen=True)
class Tracked:
    history: History
    settings: HistorySettings
    weights: Floats  # of each example
    tracks: list[Track]

    def sampling_of(self, examples: Ints) -> Sampling:
        """Each example keeps its weight, whichever others a run holds."""
        verdicts = self.history.verdicts
        subset = np.unique(verdicts.subset[examples], return_inverse=True)[1]
        weights = np.bincount(subset, self.weights[examples])
        return Sampling(
            subset,
            None if self.settings.weights == "pooled" else weights / weights.sum(),
            None if verdicts.clusters is None else verdicts.clusters[examples],
            tuple(groups[examples] for groups in verdicts.crossed.values()),
        )

    def mean_of(self, scores: Floats, sampling: Sampling) -> MeanScore:
        verdicts, settings = self.history.verdicts, self.settings
        return MeanScore(
            scores,
            verdicts.are_verdicts,
            sampling=sampling,
            alpha=settings.alpha,
            score_range=settings.range,
            amounts=is_amount(_unit(self.history, settings)),
            repeated=verdicts.most_repeats > 1,
        )


def track_runs(history: History, settings: HistorySettings) -> tuple[Tracked, HistoryResults]:
    verdicts = history.verdicts
    refuse_doubtful(verdicts, settings)
    if unused := unused_units(settings.unit, [verdicts.score_name]):
        raise InputError(f"--unit: {unused[0]!r} is not the score's column. Write score=TEXT.")
    shares = subset_weights(verdicts.subsets, settings.weights)
    sizes = np.bincount(verdicts.subset)
    weights = (np.ones(len(sizes)) if shares is None else shares / sizes)[verdicts.subset]
    tracked = Tracked(history, settings, weights, [])

    runs = [_Runs(tracked, system) for system in range(len(history.systems))]
    runs.sort(key=lambda own: -len(own.working))
    if not (tested := sum(len(own.working) >= FEWEST_RUNS for own in runs)):
        raise InputError(
            f"{listing(verdicts.origin.files, 3)}: fewer than {FEWEST_RUNS} runs are left without "
            "those that failed everything or were cut short. To use those, pass --outages keep."
        )
    tracks = [own.track(settings.alpha / tested) for own in runs[:tested]]
    since = -1
    if settings.since is not None:
        since = last_step_until(settings.since, history.steps, history.column)
    each = list(zip(runs, [*tracks, *[None] * (len(runs) - tested)], strict=True))
    results = HistoryResults(
        provenance=history.provenance,
        reading=cast(HistoryReading, verdicts.reading),
        settings=settings,
        steps=dict(zip(history.steps.labels, history.steps.positions, strict=True)),
        systems=[own.record(track) for own, track in each],
        changes=[change for track in tracks for change in _changes(track, settings)],
        failures=[found for own, track in each if (found := own.failure(track, since, tested))],
        data=Data(
            noun=history.noun,
            step_kind=history.steps.kind,
            step_name=public_name(history.column),
            are_verdicts=verdicts.are_verdicts,
            are_fractions=not ((verdicts.scores < 0) | (verdicts.scores > 1)).any(),
            score_unit=_unit(history, settings),
            unit="example" if verdicts.clusters is None else verdicts.unit_noun(),
            most_repeats=verdicts.most_repeats,
        ),
    )
    return Tracked(history, settings, weights, tracks), results


class _Runs:
    """All of one system's runs, on the examples that any of them holds."""

    def __init__(self, tracked: Tracked, system: int) -> None:
        history, settings = tracked.history, tracked.settings
        self.tracked, self.judge, rows = tracked, history.systems[system], history.rows_of(system)
        self.step = history.step[rows]
        self.labels = [history.steps.labels[step] for step in self.step]
        scores = history.verdicts.scores[rows]
        self.examples = np.flatnonzero(~np.isnan(scores).all(axis=0) & (tracked.weights > 0))
        self.scores = scores if len(self.examples) == scores.shape[1] else scores[:, self.examples]
        self.outage = np.asarray(np.isnan(self.scores).all(axis=1))
        if settings.outages == "skip":
            cut = history.cut_short[rows, np.newaxis]
            whole = np.where(cut, np.nan, self.scores) if cut.any() else self.scores
            self.outage = find_outages(whole, settings.direction, settings.alpha)
        self.working = np.flatnonzero(~self.outage)

    def track(self, alpha: float) -> Track:
        scores, examples = self.scores, self.examples
        if self.outage.any():
            held = ~np.isnan(scores[self.working]).all(axis=0)
            scores, examples = scores[np.ix_(self.working, held)], examples[held]
        clusters = self.tracked.sampling_of(examples).clusters
        series = Series(scores, self.tracked.weights[examples], clusters)
        found = detect(series, alpha, 1 - self.tracked.settings.alpha)
        return Track(
            self.judge, [self.labels[run] for run in self.working], examples, series, found
        )

    def record(self, track: Track | None) -> System:
        present = ~np.isnan(self.scores)
        score, low, high, adjusted, fitted = np.full((5, len(present)), np.nan)
        for rows in alike(present):
            if not (held := present[rows[0]]).any():
                continue
            scores, examples = self.scores[np.ix_(rows, held)], self.examples[held]
            score[rows] = np.average(scores, axis=1, weights=self.tracked.weights[examples])
            if (sampling := self.tracked.sampling_of(examples)).has_several_units:
                found = self.tracked.mean_of(scores, sampling).estimate()
                score[rows], low[rows], high[rows] = found.value, found.low, found.high
        adjusted[self.working] = track.series.adjusted if track else score[self.working]
        fitted[self.working] = track.found.fitted if track else np.nan
        return System(
            judge=self.judge,
            step=self.labels,
            score=score.tolist(),
            low=low.tolist(),
            high=high.tolist(),
            n=present.sum(axis=1).tolist(),
            outage=self.outage.tolist(),
            adjusted=adjusted.tolist(),
            fitted=fitted.tolist(),
            spread=track.found.spread if track else None,
            examples=len(self.examples),
            is_ragged=bool(track and not track.series.present.all()),
        )

    def failure(self, track: Track | None, since: int, tested: int) -> Failure | None:
        """`since` is the last accepted step."""
        settings, judge = self.tracked.settings, self.judge
        if self.outage[-1] and self.step[-1] > since:
            began = self.labels[self.working.max(initial=-1) + 1]
            return Failure(judge=judge, cause="outage", step=began, accepted_by=self.labels[-1])
        if track is None:
            return None
        accepted = int(np.count_nonzero(self.step[self.working] <= since))
        changes, alpha = track.found.changes, settings.alpha / tested
        if (drop := open_drop(track.series, changes, settings.direction, accepted, alpha)) is None:
            return None
        return Failure(
            judge=judge,
            cause="drop" if drop is changes[-1] else "unrecovered",
            step=track.steps[drop.run],
            accepted_by=track.steps[drop.latest],
        )


def _changes(track: Track, settings: HistorySettings) -> Iterator[Change]:
    for change in track.found.changes:
        yield Change(
            judge=track.judge,
            step=track.steps[change.run],
            earliest=track.steps[change.earliest],
            latest=track.steps[change.latest],
            before=change.before,
            after=change.after,
            gap=change.after - change.before,
            p_adjusted=change.p,
            shape="trend" if change.is_trend else "step",
            worse=settings.direction * (change.after - change.before) < 0,
        )


def _unit(history: History, settings: HistorySettings) -> str | None:
    verdicts = history.verdicts
    return unit_of_score(verdicts.score_name, settings.unit, are_verdicts=verdicts.are_verdicts)
