"""Count a judge's verdicts against gold, in a table small enough to read."""

from typing import Literal

import numpy as np

from truescore.core.arrays import Floats
from truescore.kinds.leaderboard.agreement.analysis.graded import Graded
from truescore.kinds.leaderboard.agreement.results import Confusion

_MOST_LABELS = 11
_FIFTHS = ["lowest", "second", "middle", "fourth", "highest"]
_OTHER = -1.0


def count_confusion(graded: Graded, judges: list[int]) -> Confusion:
    said, gold, counted = graded.said[judges], graded.gold[judges], graded.counted[judges]
    names = {value: name for name, value in graded.labels.items()}
    grouping: Literal["none", "rounded", "fifths", "commonest"] = "none"

    def levels() -> Floats:
        values = np.concatenate([said[counted], gold[counted]])
        return np.unique(values[~np.isnan(values)])

    if len(levels()) > _MOST_LABELS and graded.labels:
        values, uses = np.unique(gold[counted], return_counts=True)
        rare = np.setdiff1d(levels(), values[np.argsort(-uses, kind="stable")[: _MOST_LABELS - 1]])
        said, gold = (np.where(np.isin(each, rare), _OTHER, each) for each in (said, gold))
        grouping, names = "commonest", names | {_OTHER: "(others)"}
    elif (
        len(levels()) > _MOST_LABELS
        and 3 < len(np.unique(np.floor(levels() + 0.5))) <= _MOST_LABELS
    ):
        grouping, said, gold = "rounded", np.floor(said + 0.5), np.floor(gold + 0.5)
    elif len(levels()) > _MOST_LABELS:
        said, gold = (np.array([_fifths(row) for row in each]) for each in (said, gold))
        grouping, names = "fifths", {float(at): name for at, name in enumerate(_FIFTHS)}

    present = levels().tolist()
    shown = [value for value in names if value in present] if names else present
    counts = [
        [
            [int((true & (own == value)).sum()) for value in shown]
            + [int((true & np.isnan(own)).sum())]
            for true in (right == value for value in shown)
        ]
        for own, right in zip(said, gold, strict=True)
    ]
    labels = [names.get(value, f"{value:g}") for value in shown]
    return Confusion(judges=judges, labels=labels, counts=counts, grouping=grouping)


def _fifths(ratings: Floats) -> Floats:
    """Equal ratings go together, by their middle rank."""
    ordered = np.sort(ratings[~np.isnan(ratings)])
    ranks = np.searchsorted(ordered, ratings, "left") + np.searchsorted(ordered, ratings, "right")
    return np.where(np.isnan(ratings), np.nan, np.floor(2.5 * ranks / len(ordered)))
