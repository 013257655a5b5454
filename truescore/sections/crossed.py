"""The groups that cut across a page's units, for the sentences that name them."""

from collections.abc import Mapping

from truescore.core.groups import unit_noun
from truescore.core.results import Record


class Crossed(Record):
    noun: str  # "voter"
    groups: int


def crossed_groups(sizes: Mapping[str, int]) -> list[Crossed]:
    """`sizes` has each column's number of groups, the units' first."""
    return [Crossed(noun=unit_noun(column), groups=n) for column, n in sizes.items()][1:]


def cited_for(crossed: list[Crossed]) -> list[str]:
    return ["banerjee", "cameron"] if crossed else []
