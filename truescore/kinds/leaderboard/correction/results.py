"""The results of correcting a judge's scores by human labels.

The ranked systems are referred to by their position in the leaderboard.
"""

from typing import Literal

from truescore.core.results import FloatOrNone, Record


class Corrected(Record):
    """What the labels did to one system's score."""

    uncorrected: float
    uncorrected_rank: int
    bias: float
    bias_low: float
    bias_high: float
    is_biased: bool  # under Holm's correction over the systems
    labelled: int
    labels_worth: float
    slope: FloatOrNone  # None where every example has a label


class Favours(Record):
    """By column, each pair whose biases are distinguishable. The judge is kinder to `a`."""

    a: list[int]
    b: list[int]
    difference: list[float]  # a's bias minus b's
    low: list[float]
    high: list[float]
    p: list[float]
    p_adjusted: list[float]
    largest_compatible: FloatOrNone  # the largest difference in any pair's interval


class Plan(Record):
    """For the featured pair, if it is undecided."""

    labelled: int
    labels: int | None  # for each of the two, to reach 80% power; None if all would not
    power_with_all: float


class UnlikeSample(Record):
    """The judge scores labelled examples unlike the rest, most of all those of this system."""

    system: int
    labelled_mean: float
    p_adjusted: float


class Rehearsal(Record):
    """The board from all labels, of which only every `step`-th example's were used."""

    step: int
    scores: list[float]
    ranks: list[int]
    kept_alone: list[float]  # the mean of the labels that were used
    favours: Favours


class CorrectionResults(Record):
    systems: list[Corrected]
    is_complete: bool  # every score has a label, so the leaderboard is that of the labels
    judged_in: str | None  # the column of the judge's scores
    same_examples: bool  # every system is labelled on them
    labelled_units: int  # the fewest that any system has
    limits: tuple[float, float]
    limits_source: Literal["declared", "fractions", "guessed"]
    favours: Favours
    plan: Plan | None
    unlike_sample: UnlikeSample | None
    uneven_subsets_p: FloatOrNone  # if pooled subsets are labelled at clearly different rates
    fewest_in_subset: int  # labels that a subset needs for a score of its own
    rehearsal: Rehearsal | None
