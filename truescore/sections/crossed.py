"""The groups that cut across a page's units, for the sentences that name them."""

from collections.abc import Iterable

import numpy as np

from truescore.core.arrays import Ints
from truescore.core.groups import unit_noun
from truescore.core.results import Record


class Crossed(Record):
    noun: str  # "voter"
    groups: int


def crossed_groups(columns: Iterable[str], groupings: Iterable[Ints]) -> list[Crossed]:
    return [
        Crossed(noun=unit_noun(column), groups=len(np.unique(codes)))
        for column, codes in zip(columns, groupings, strict=True)
    ]


def cited_for(crossed: list[Crossed]) -> list[str]:
    return ["banerjee", "cameron"] if crossed else []
