"""Candidates grouped by prompt, and their within-prompt moments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from truescore.core.arrays import Floats, Ints

_BLOCK = 30_000  # candidates, whose work then stays in the processor's cache


@dataclass(frozen=True)
class Prompts:
    """N candidates, grouped by prompt. A prompt's rows are consecutive, and at least two."""

    sizes: Ints

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        """(prompts,) each prompt's first row."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def blocks(self) -> list[tuple[Ints, Ints]]:
        """Prompts with one number of candidates n, a few at a time, and their (prompts, n) rows."""
        return [
            (prompts, self.starts[prompts, None] + np.arange(n))
            for n in np.unique(self.sizes)
            for alike in [np.flatnonzero(self.sizes == n)]
            for prompts in np.array_split(alike, min(len(alike), 1 + n * len(alike) // _BLOCK))
        ]

    def means(self, values: Floats) -> Floats:
        """Average each prompt's candidates.

        Args:
            values: (N, ...).

        Returns:
            (prompts, ...).
        """
        return np.asarray((np.add.reduceat(values, self.starts).T / self.sizes).T)

    def centred(self, values: Floats) -> Floats:
        """Subtract each prompt's mean.

        Args:
            values: (N, ...).

        Returns:
            (N, ...), exactly zero where the deviation is only rounding.
        """
        deviations = values - np.repeat(self.means(values), self.sizes, axis=0)
        noise = 1e-13 * np.abs(values).max(axis=0)
        return np.where(np.abs(deviations) > noise, deviations, 0.0)

    def covariance(self, f: Floats, g: Floats) -> Floats:
        """The sample covariance among each prompt's candidates.

        Args:
            f, g: (N,).

        Returns:
            (prompts,).
        """
        return self.means(self.centred(f) * self.centred(g)) * self.sizes / (self.sizes - 1)

    def covariances(self, columns: Floats) -> Floats:
        """The sample covariance matrix among each prompt's candidates.

        Args:
            columns: (N, C).

        Returns:
            (prompts, C, C).
        """
        centred = self.centred(columns)
        matrices = np.empty((len(self), columns.shape[1], columns.shape[1]))
        for prompts, rows in self.blocks:
            block = centred[rows]
            matrices[prompts] = block.mT @ block / (rows.shape[1] - 1)
        return matrices

    def resample(self, rng: np.random.Generator, count: int = 1) -> Floats:
        """Draw bootstrap samples of the prompts (Efron 1979).

        Args:
            rng: The source of randomness.
            count: How many.

        Returns:
            (count, prompts) weights; each row sums to one.
        """
        n = len(self)
        drawn = rng.integers(n, size=(count, n)) + n * np.arange(count)[:, None]
        return np.bincount(drawn.ravel(), minlength=count * n).reshape(count, n) / n

    def label_effect(self, values: Floats, label: Ints) -> tuple[float, float] | None:
        """Test whether candidates' labels predict their values within prompts.

        Args:
            values, label: (N,) each candidate's value, and its label numbered from 0.

        Returns:
            The share of variance explained and the F test's p-value; None if labels recur too
            little to tell, or nothing varies.
        """
        centred, uses = self.centred(values), np.bincount(label)
        between = np.count_nonzero(uses) - 1
        within = len(values) - len(self) - between
        if between < 1 or within < between or not centred.any():
            return None
        explained = np.sum(np.bincount(label, centred) ** 2 / np.maximum(uses, 1))
        share = min(float(explained / np.sum(centred**2)), 1 - 1e-15)
        return share, float(
            scipy.special.fdtrc(between, within, share / between / ((1 - share) / within))
        )
