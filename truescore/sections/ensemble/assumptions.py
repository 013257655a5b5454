"""Which of the audit's assumptions does this data visibly break, and what was set aside?"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np

from truescore.core.results import Record
from truescore.render.article import Display
from truescore.sections import Section
from truescore.sections.ensemble.core import EnsembleResults, Judge
from truescore.sections.ensemble.fitted import Fitted
from truescore.sections.ensemble.sample import Sample
from truescore.sections.ensemble.view import AuditView

_FEW_PROMPTS = 30
_WEAK_SLOPE = 1 / 3  # of the panel's steepest
_OFF_SCALE = 0.1
_SURELY = 0.001


class Breach(Record):
    kind: Literal[
        "negative_noise",
        "negative_common_mode",
        "backwards",
        "weak_slope",
        "off_scale",
        "unlike_candidates",
        "few_prompts",
        "identical_anchors",
        # Only format 1 stored these two. A page reads them off the tail check and the curve.
        "heavy_tail",
        "bound_exceeded",
    ]
    name: str = ""
    value: float = 0
    clear: bool = True  # beyond sampling error


class Assumptions(Record):
    breaches: list[Breach]


def breaks(results: EnsembleResults, *kinds: str) -> bool:
    return any(breach.kind in kinds for breach in results[Assumptions].breaches)


def off_scale(results: EnsembleResults) -> Literal["compressed", "stretched"] | None:
    """How the judges' scale departs from the anchors', if it clearly does."""
    for breach in results[Assumptions].breaches:
        if breach.kind == "off_scale":
            return "compressed" if breach.value < 1 else "stretched"
    return None


def _compute(fitted: Fitted, results: EnsembleResults) -> Assumptions:
    breaches = [*_breaches_of_design(fitted, results), *_negative_variances(results)]
    if panel := fitted.panel:
        kept = [judge for judge in results.judges if not judge.dropped]
        breaches += (
            _noisy_inversions(kept)
            if panel.is_calibrated
            else _breaches_of_scale(kept, panel.sample)
        )
    return Assumptions(breaches=breaches)


def _breaches_of_design(fitted: Fitted, results: EnsembleResults) -> Iterator[Breach]:
    candidates, reported = fitted.candidates, results.data.reported_prompts
    if reported < _FEW_PROMPTS:
        yield Breach(kind="few_prompts", value=reported)
    anchors = candidates.anchor_scores
    if len(candidates.anchors) == 2 and np.array_equal(anchors[:, 0], anchors[:, 1]):
        yield Breach(kind="identical_anchors")
    if candidates.label is not None:
        measured = anchors if candidates.anchors else candidates.scores
        effect = fitted.prompts.label_effect(measured.mean(axis=1), candidates.label)
        if effect and effect[1] < _SURELY:
            yield Breach(kind="unlike_candidates", value=effect[0])


def _negative_variances(results: EnsembleResults) -> Iterator[Breach]:
    found = results.geometry
    noises = found.anchor_1_noise, found.anchor_2_noise
    for name, noise in zip(results.data.anchors, noises, strict=False):
        if noise.value is not None and noise.value < 0:
            clear = noise.side == "below"
            yield Breach(kind="negative_noise", name=name, value=noise.value, clear=clear)
    if (common := found.common_mode.value or 0) < 0:
        yield Breach(kind="negative_common_mode", value=common)


def _breaches_of_scale(judges: list[Judge], sample: Sample) -> Iterator[Breach]:
    """For judges that were taken to be on the anchors' scale."""
    steepest = max(judge.slope.value or 0.0 for judge in judges)
    for judge in judges:
        slope = judge.slope.value or 0.0
        if judge.slope.side == "below":
            yield Breach(kind="backwards", name=judge.name, value=slope)
        elif slope < _WEAK_SLOPE * steepest or judge.slope.side != "above":
            yield Breach(kind="weak_slope", name=judge.name, value=slope)
    mean = sample.panel_slope()
    value, low, high = mean.value or 0.0, mean.low or 0.0, mean.high or 0.0
    if low > 0 and abs(value - 1) > _OFF_SCALE and not low <= 1 <= high:
        yield Breach(kind="off_scale", value=value)


def _noisy_inversions(judges: list[Judge]) -> Iterator[Breach]:
    """A calibrated judge may have any scale, so a weak slope shows in its error instead."""
    errors = np.array([judge.error_variance or 0.0 for judge in judges])
    slopes = np.array([judge.slope.value or 0.0 for judge in judges])
    for judge, error, slope in zip(judges, errors, slopes, strict=True):
        if 0 < np.median(errors) < _WEAK_SLOPE * error and slope < np.median(slopes):
            yield Breach(kind="weak_slope", name=judge.name, value=slope)


def _show(view: AuditView) -> Display:
    return Display({"off_scale": off_scale(view.results)}, place="none")


ASSUMPTIONS = Section(
    "assumptions", "ensemble/assumptions.html.j2", _show, compute=_compute, record=Assumptions
)
