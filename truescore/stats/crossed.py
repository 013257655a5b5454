"""Groups that cut across the units, as voters cut across prompts.

A claim must hold with either grouping as the units, and with the variance of both together:
V(one) + V(other) - V(cells that share both) (Cameron, Gelbach and Miller 2011).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import scipy

from truescore.core.arrays import Floats, Ints
from truescore.stats.design import Design
from truescore.stats.intervals import Estimates
from truescore.stats.run_errors import UNLIMITED, Errors

Found = TypeVar("Found")
_MOST_DF = 200  # each number of degrees of freedom costs a table of quantiles


def cells_of(one: Ints, other: Ints) -> Ints:
    """Group the rows that share both groups.

    Args:
        one, other: (n,) each row's group, from 0.

    Returns:
        (n,) numbered from 0.
    """
    return np.unique(one * (np.int64(other.max()) + 1) + other, return_inverse=True)[1]


def joint_errors(
    by_grouping: Sequence[tuple[Floats, Floats | float]], by_cells: Sequence[Floats]
) -> Errors:
    """The variance of K estimates when every grouping is drawn anew.

    Args:
        by_grouping: The (K,) standard errors and their degrees of freedom: by the units, and then
            by each grouping that crosses them.
        by_cells: For each of the latter, the standard errors by its cells.

    Returns:
        One source for each grouping. What two share is taken from the units' part.
    """
    variance = np.array([se for se, _ in by_grouping]) ** 2
    variance[0] = np.maximum(variance[0] - np.sum(np.square(by_cells), axis=0), 0)
    df = np.array([np.broadcast_to(df, se.shape) for se, df in by_grouping])
    whole_df = np.floor(np.nan_to_num(df) + 1e-6).clip(1, _MOST_DF)
    return Errors(variance, whole_df, np.zeros_like(variance))


def joint_sign_p(p: Sequence[Floats], lead: Sequence[Floats | Ints]) -> Floats:
    """One sign test from those over each grouping, by adding the variances that they imply.

    Args:
        p: The two-sided p-values under each grouping.
        lead: The wins less the losses under each.

    Returns:
        P-values no smaller than any of them; 1 where the groupings favour different sides.
    """
    z = scipy.special.ndtri(np.clip(p, 1e-300, 1 - 1e-9) / 2)
    joint = 2 * scipy.special.ndtr(-(np.sum(z**-2, axis=0) ** -0.5))
    return np.where(np.ptp(np.sign(lead), axis=0) == 0, np.maximum(joint, np.max(p, axis=0)), 1.0)


def jointly(
    each: Sequence[Found], errors: Errors, alpha: float, limits: tuple[float, float]
) -> Found:
    """Hold some estimates to every grouping, and to all together.

    Args:
        each: The same estimates by the units, and then by each other grouping. They are records
            with `value` or `gap`, `se`, `low` and `high`, and perhaps `p`, `p_values` or `p_sign`.
        errors: From `joint_errors`.
        alpha: One minus the confidence level.
        limits: The lowest and highest that is possible.

    Returns:
        The first, with no narrower interval and no smaller p-value than any of them.
    """
    own: Any = each[0]
    found = [vars(one) for one in each]
    value = own.gap if "gap" in found[0] else own.value

    def all_of(name: str) -> list[Floats]:
        return [one[name] for one in found]

    ends = np.min(all_of("low"), axis=0), np.max(all_of("high"), axis=0)
    changed = errors.widen(Estimates(value, own.se, *ends, 1 - alpha), value, limits)
    changed["se"] = np.fmax(changed["se"], own.se)
    if "p" in found[0]:
        changed["p"] = np.fmax.reduce([errors.p(value), *all_of("p")])
    if "p_values" in found[0]:
        taken, p = [one["p_values"] for one in found], errors.p(value)
        changed["p_values"] = {
            test: np.fmax.reduce([p, *(one[test] for one in taken if test in one)])
            for test in {test: None for one in taken for test in one}
        }
    if found[0].get("p_sign") is not None:
        leads = np.subtract(all_of("wins"), all_of("losses"))
        changed["p_sign"] = joint_sign_p(all_of("p_sign"), list(leads))
    result: Found = replace(own, **changed)
    return result


def over_crossed(
    design: Design,
    measure: Callable[[Design], Found],
    alpha: float,
    limits: tuple[float, float] = UNLIMITED,
) -> Found:
    """Measure anything, allowing for the groups that cross the design's units.

    Args:
        design: Of the examples.
        measure: Gives a record as `jointly` takes it, with the units of a design as independent.
        alpha: One minus the confidence level.
        limits: The lowest and highest that is possible.

    Returns:
        What `measure` gives for the design, widened if any groups cross its units.
    """
    if not design.crossed:
        return measure(design)
    each = [measure(one) for one in design.groupings]
    by_grouping = [
        (vars(found)["se"], one.df) for found, one in zip(each, design.groupings, strict=True)
    ]
    by_cells = [vars(measure(cells))["se"] for _, cells in design.crossed]
    return jointly(each, joint_errors(by_grouping, by_cells), alpha, limits)
