"""Would another aggregator or a smaller panel do better? Chosen on one half, shown on the other."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.progress import progress
from truescore.kinds.ensemble.analysis.sample import Sample, mean_estimate
from truescore.kinds.ensemble.results import Aggregate
from truescore.stats import shared_error
from truescore.stats.best_of_k import bounds
from truescore.stats.best_of_k.picks import pick_best
from truescore.stats.shared_error import Calibration

ALL_PANELS_UP_TO = 10
_SAMPLED_PANELS = 2**ALL_PANELS_UP_TO - 1


@dataclass(frozen=True)
class Trial:
    fitting: Sample
    audit: Sample
    calibration: Calibration
    most: int

    @cached_property
    def scores(self) -> Floats:
        return self.calibration.apply(self.audit.scores)

    @cached_property
    def fitted_errors(self) -> Floats:
        """(prompts, J, J) on the calibration half."""
        return shared_error.error_covariance(self.fitting.prompt_moments, self.calibration.slopes)

    @cached_property
    def fitted_error(self) -> Floats:
        return np.asarray(self.fitted_errors.mean(axis=0))

    @cached_property
    def audit_error(self) -> Floats:
        return shared_error.error_covariance(self.audit.moments(), self.calibration.slopes)

    @cached_property
    def weights(self) -> Floats:
        return shared_error.least_error_weights(self.fitted_error)

    @cached_property
    def _best(self) -> Floats:
        quality = self.audit.quality
        return np.asarray(
            pick_best(self.audit.prompts, quality, quality, self.most).quality.mean(0)
        )

    @cached_property
    def _picked_by_mean(self) -> Floats:
        mean = self.scores.mean(axis=1)
        return pick_best(self.audit.prompts, mean, self.audit.quality, self.most).quality[:, -1]

    @cached_property
    def _errors_of_mean(self) -> Floats:
        judges = self.scores.shape[1]
        return self._errors(self.scores @ np.full(judges, 1 / judges))

    def _errors(self, score: Floats) -> Floats:
        """Each audit prompt's estimate of a score's error variance."""
        first, second = self.audit.anchors.T
        return self.audit.prompts.covariance(score - first, score - second)

    def aggregators(self) -> list[Aggregate]:
        everyone = list(range(self.scores.shape[1]))
        return [
            self._linear("mean", everyone),
            self._evaluate("median", everyone, np.median(self.scores, axis=1)),
            self._evaluate("minimum", everyone, self.scores.min(axis=1)),
            self._linear("weighted", everyone, self.weights),
        ]

    def panels(self, rng: np.random.Generator) -> tuple[list[Aggregate], int]:
        """Every sub-panel, and the position of the one to recommend."""
        members = _sub_panels(self.scores.shape[1], rng)
        panels = []
        with progress("Auditing panels", len(members), long=len(self.scores) > 20_000) as advance:
            for panel in members:
                panels.append(self._linear("mean", panel))
                advance(1)
        return panels, self._recommend(members)

    def _recommend(self, members: list[list[int]]) -> int:
        """The smallest panel whose common mode is within one standard error of the least."""
        by_prompt = [
            self.fitted_errors[:, panel][:, :, panel].mean(axis=(1, 2)) for panel in members
        ]
        means = [values.mean() for values in by_prompt]
        least = by_prompt[int(np.argmin(means))]
        close = [
            at
            for at, values in enumerate(by_prompt)
            if (values - least).mean() <= (values - least).std(ddof=1) / np.sqrt(len(least))
        ]
        return min(close, key=lambda at: (len(members[at]), means[at]))

    def _linear(self, name: str, members: list[int], weights: Floats | None = None) -> Aggregate:
        cells = np.ix_(members, members)
        w = np.full(len(members), 1 / len(members)) if weights is None else weights
        split = shared_error.split_error(self.audit_error[cells], w)
        return self._evaluate(
            name,
            members,
            self.scores[:, members] @ w,
            disagreement=split.disagreement,
            effective_judges=split.effective_judges,
            calibration_common_mode=float(w @ self.fitted_error[cells] @ w),
        )

    def _evaluate(self, name: str, members: list[int], score: Floats, **linear: float) -> Aggregate:
        picks = pick_best(self.audit.prompts, score, self.audit.quality, self.most)
        errors = self._errors(score)
        v = float(errors.mean())
        picked = picks.quality.mean(axis=0)
        return Aggregate(
            name=name,
            members=members,
            bias=picks.overstatement[:, 0].mean(),
            common_mode=v,
            picked_quality=picked.tolist(),
            excess=picks.excess.mean(axis=0).tolist(),
            regret=(self._best - picked).tolist(),
            excess_bound=float(bounds.sub_gaussian(v, np.array(self.most))) if v >= 0 else None,
            gain=mean_estimate(picks.quality[:, -1] - self._picked_by_mean),
            extra_error=mean_estimate(errors - self._errors_of_mean),
            **linear,
        )


def _sub_panels(judges: int, rng: np.random.Generator) -> list[list[int]]:
    """By size, so that the whole panel is last."""
    if judges <= ALL_PANELS_UP_TO:
        chosen = {c for size in range(1, judges + 1) for c in combinations(range(judges), size)}
    else:
        chosen = {(judge,) for judge in range(judges)} | {tuple(range(judges))}
        while len(chosen) < _SAMPLED_PANELS:
            drawn = rng.choice(judges, rng.integers(2, judges), replace=False)
            chosen.add(tuple(sorted(drawn.tolist())))
    return [list(panel) for panel in sorted(chosen, key=lambda panel: (len(panel), panel))]
