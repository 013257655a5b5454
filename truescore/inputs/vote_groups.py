"""Which votes are related, and which of those groups count as units."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Ints
from truescore.core.groups import shared_thing
from truescore.core.names import words
from truescore.core.notices import Notice
from truescore.inputs.groups import (
    FEWEST_IN_A_SAMPLE,
    find_units,
    fixed_notice,
    nests,
    shared_columns,
    what_is_shared,
)
from truescore.inputs.tables.sheet import Labels, narrowest

_VOTER_OR_PAIR = re.compile(r"(worker|voter|user|annotator|rater|judge)(_id)?|pair")


@dataclass(frozen=True)
class VoteGroups:
    groupings: dict[str, Ints]  # by column, numbered from 0
    cluster: str | None  # the grouping that the page uses
    crossed: tuple[str, ...]  # those that cut across it, and are allowed for too
    beside: tuple[str, ...]  # those that still relate votes once the clusters are held fixed
    notices: tuple[Notice, ...]


def related_columns(columns: Iterable[str]) -> list[str]:
    """Those whose equal values mark votes that may be alike, the likeliest unit first."""
    names = sorted(columns)
    return [*shared_columns(names), *(n for n in names if _VOTER_OR_PAIR.fullmatch(words(n)))]


def group_votes(
    columns: Mapping[str, Labels], named: str | None, pair: Ints, category: Ints, *, find: bool
) -> VoteGroups:
    """`named` is the cluster column, if there is one. Otherwise, if `find`, the data chooses.

    Args:
        columns: By name, the cells of the votes.
        named: One of them.
        pair: Each vote's two models, as one number.
        category: Each vote's.
        find: Whether votes that visibly share a prompt, or a voter, are one unit.
    """
    votes = np.arange(len(pair))
    groupings = {name: _numbered(cells) for name, cells in columns.items()}
    groupings = {name: codes for name, codes in groupings.items() if 0 < codes.max() < votes[-1]}

    def is_sampled(name: str) -> bool:
        is_many = len(columns[name].names) >= FEWEST_IN_A_SAMPLE
        is_models = words(name) == "pair" and nests(pair, groupings[name])
        return bool(shared_thing(name)) or (is_many and not is_models)

    sampled = list(filter(is_sampled, related_columns(groupings)))
    cluster, notices = named if named in groupings else None, []
    crossed: list[str] = []
    if find and not named and sampled:
        shared = {name: what_is_shared(name, columns[name]) for name in sampled}
        # A column that never repeats still shows that a few `instruction`s are only templates.
        shared |= {
            name: votes + 1
            for name in shared_columns(columns.keys() - groupings.keys())
            if len(columns[name].names) > 1
        }
        if units := find_units(shared, votes, category):
            drawn = {units.by: units.codes, **units.crossed}
            notices = [units.notice("votes"), *units.scope]
            groupings |= {by: own for by, own in drawn.items() if own.max() != groupings[by].max()}
            # The fewest groups limit what can be shown, so a page counts by them.
            cluster, *crossed = sorted(drawn, key=lambda by: drawn[by].max())
    fixed = [name for name in related_columns(groupings) if name not in (*sampled, named)]
    if named and named in groupings:
        fixed += [name for name in sampled if not nests(groupings[name], groupings[named])]
    notices += [fixed_notice(n, len(columns[n].names)) for n in fixed if words(n) != "pair"]
    beside = [n for n in sampled if cluster and not nests(groupings[cluster], groupings[n])]
    return VoteGroups(groupings, cluster, tuple(crossed), tuple(beside), tuple(notices))


def _numbered(cells: Labels) -> Ints:
    """A vote whose cell is blank stands alone."""
    if "" not in cells.names:
        return cells.codes.astype(narrowest(len(cells.names)))
    blank = cells.where(lambda name: not name)
    return np.where(blank, len(cells.names) - 2 + np.cumsum(blank), cells.codes - 1)
