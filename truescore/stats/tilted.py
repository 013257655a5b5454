"""The bootstrap and sign-flip sums under an exponential tilt, with characteristic functions."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from truescore.core.arrays import Floats, Ints

_Complexes = NDArray[np.complex128]


def cis(angle: Floats) -> _Complexes:
    """exp(i angle), from one tangent, which numpy computes several times faster than a sine.

    Args:
        angle: In radians.

    Returns:
        Complex numbers of size one, of the same shape.
    """
    tangent = np.tan(angle / 2)
    scale = 2 / (1 + tangent * tangent)
    result = np.empty(angle.shape, dtype=np.complex128)
    np.subtract(scale, 1, out=result.real)
    np.multiply(scale, tangent, out=result.imag)
    return result


class TiltedSum(ABC):
    """A sum of standardised (pairs, columns) values and counts, under a (pairs,) tilt.

    Inside, pairs lie along the last axis of every array, so that products run across them.
    """

    values: Floats
    chances: Floats
    log_mgf: Floats
    mean: Floats
    variance: Floats

    @abstractmethod
    def __init__(self, values: Floats, counts: Floats, tilt: Floats) -> None: ...

    @abstractmethod
    def characteristic(self, turned: _Complexes) -> _Complexes:
        """The characteristic function phi, at some frequencies t for each pair.

        Args:
            turned: (frequencies, columns, pairs) `chances` times exp(i t values). It is spoilt.

        Returns:
            (frequencies, pairs) phi(t).
        """

    @abstractmethod
    def mixing(self, t: Floats) -> Floats:
        """How many units are out of phase. Among few, a small phi is mere chance.

        Args:
            t: (..., pairs) frequencies.

        Returns:
            (..., pairs) rough counts. They only steer, so the far faster single precision serves.
        """

    @abstractmethod
    def plateau(self) -> Floats:
        """The mixing that is left when every phase is random."""

    def among(self, kept: Ints) -> Self:
        """The sums of some pairs only.

        Args:
            kept: Ascending positions, none repeated.

        Returns:
            A copy; or itself, if all are kept.
        """
        if len(kept) == len(self.mean):
            return self
        part = copy(self)
        vars(part).update({name: each.take(kept, axis=-1) for name, each in vars(self).items()})
        return part


class Resampled(TiltedSum):
    """The sum of G draws with replacement."""

    def __init__(self, values: Floats, counts: Floats, tilt: Floats) -> None:
        self.values, self.draws = np.ascontiguousarray(values.T), counts.sum(axis=1)
        peak = values.max(axis=1) * tilt
        chances = np.exp(self.values * tilt - peak) * counts.T
        total = chances.sum(axis=0)
        chances /= total
        mean = np.einsum("kp,kp->p", chances, self.values)
        square = np.einsum("kp,kp,kp->p", chances, self.values, self.values)
        self.chances, self.shares = chances, (chances * self.draws).astype(np.float32)
        self.log_mgf = self.draws * (np.log(total / self.draws) + peak)
        self.mean, self.variance = self.draws * mean, self.draws * np.maximum(square - mean**2, 0)

    def characteristic(self, turned: _Complexes) -> _Complexes:
        return np.asarray(turned.sum(axis=1) ** self.draws)

    def mixing(self, t: Floats) -> Floats:
        angle = np.multiply(self.values, t[..., None, :], dtype=np.float32)
        wave = (np.einsum("kp,...kp->...p", self.shares, part(angle)) for part in (np.cos, np.sin))
        return np.asarray((self.draws - np.hypot(*wave)) / 2)

    def plateau(self) -> Floats:
        return np.asarray(self.draws * (1 - np.sqrt((self.chances**2).sum(axis=0))) / 2)


class Flipped(TiltedSum):
    """The sum of non-negative values under random signs."""

    def __init__(self, values: Floats, counts: Floats, tilt: Floats) -> None:
        self.values, self.counts = np.ascontiguousarray(values.T), np.ascontiguousarray(counts.T)
        size = self.values * tilt
        self.lean = np.tanh(size)
        self.chances = np.ones((1, len(tilt)))
        freedom = self.counts * (1 - self.lean**2)
        self.freedom = (freedom * (self.values > 0)).astype(np.float32)
        self.repeated = counts.max(axis=1) > 1
        self.log_mgf = np.einsum("kp,kp->p", self.counts, size - np.log1p(self.lean))
        self.mean = np.einsum("kp,kp,kp->p", self.counts, self.lean, self.values)
        self.variance = np.einsum("kp,kp,kp->p", freedom, self.values, self.values)

    def characteristic(self, turned: _Complexes) -> _Complexes:
        turned.imag *= self.lean
        if self.repeated.any():
            np.power(turned, self.counts, out=turned, where=self.counts > 1)
        return np.asarray(turned.prod(axis=1))

    def mixing(self, t: Floats) -> Floats:
        sine = np.sin(np.multiply(self.values, t[..., None, :], dtype=np.float32))
        return np.asarray(np.einsum("kp,...kp->...p", self.freedom, sine * sine) / 2)

    def plateau(self) -> Floats:
        return np.asarray(self.freedom.sum(axis=0) / 4)
