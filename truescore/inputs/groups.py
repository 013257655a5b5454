"""Rows that visibly share a problem, prompt, passage, query or conversation are one unit.

Readers say what each row shares, as a hash for each such column. `find_units` chooses among those
columns, for scores and for votes alike.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import starmap

import numpy as np
import pandas as pd

from truescore.core.arrays import Bools, Ints
from truescore.core.groups import by_preference, shared_thing, unit_noun
from truescore.core.notices import Notice, Topic
from truescore.inputs.questions import fingerprints
from truescore.inputs.tables.sheet import Labels

# Were such groups exact copies, they would add 2% to a variance, and make a 5% error 5.2%.
_NEGLIGIBLE = 1.02
_FEWEST_UNLIKE_A_SETTING, _FEWEST_UNLIKE_A_TEMPLATE = 10, 5
FEWEST_IN_A_SAMPLE = 10  # fewer voters, or wordings of each question, are a fixed set
_MOST, _SPARSEST_GRID = 0.9, 10
_TEMPLATES = ("question", "prompt", "instruction", "input")
_NEVER_A_CATEGORY = ("question", "problem", "query", "conversation")
_NOTHING = {"n/a", "na", "none", "null", "nan", "-", "[]", "{}", "unknown"}
_SETTING = re.compile(r"\D{1,24}|v\d+|\d+.?shots?", re.IGNORECASE)
_NUMBERED_TRY = re.compile(
    r"(.*\d)[\W_]+(sample|try|attempt|trial|rollout|gen|generation|rep|repeat|turn)[\W_]?\d+"
)


@dataclass(frozen=True)
class Units:
    """Of n examples or votes."""

    by: str  # the column
    codes: Ints  # (n,) numbered from 0
    is_evident: bool = True  # and so not named by the user, or by a column called cluster
    within: Ints | None = None  # (n,) smaller groups inside these, if the data shows any
    crossed: Mapping[str, Ints] = field(default_factory=dict)  # by column: groups that cut across
    fixed: Mapping[str, int] = field(default_factory=dict)  # and their number, if taken as fixed

    def notice(self, rows: str) -> Notice:
        """`rows` is what the data's rows are: "examples" or "votes"."""
        crossed = "".join(
            f" Intervals also allow for {by!r}, whose {_count(codes):,} groups cut across them."
            for by, codes in self.crossed.items()
        )
        text = (
            f"Each {unit_noun(self.by)} counts as one unit: the {len(self.codes):,} {rows} share "
            f"{_count(self.codes):,} values of {self.by!r}.{crossed} --cluster none takes the "
            f"{rows} as independent."
        )
        return Notice(text, Topic.UNITS)

    @property
    def scope(self) -> list[Notice]:
        return list(starmap(fixed_notice, self.fixed.items()))


def fixed_notice(column: str, values: int) -> Notice:
    text = f"The results hold for these {values:,} values of {column!r}, and not for new ones."
    return Notice(text, Topic.SCOPE)


def shared_columns(columns: Iterable[str]) -> list[str]:
    """Those named for something that related rows share, the likeliest unit first."""
    return sorted(filter(shared_thing, columns), key=by_preference)


def what_is_shared(column: str, cells: Labels) -> Ints:
    """A hash for each row; 0 where it is blank, and throughout for settings such as `cot`."""
    names = ["" if name.casefold() in _NOTHING else name for name in cells.names]
    is_few = len(names) < _FEWEST_UNLIKE_A_SETTING and shared_thing(column) not in _NEVER_A_CATEGORY
    is_setting = is_few and all(
        _SETTING.fullmatch(name) and len(name.split()) < 3 and "?" not in name
        for name in filter(None, names)
    )
    return fingerprints(Labels(cells.codes, [""] * len(names) if is_setting else names))


def shared_by_ids(ids: Labels) -> dict[str, Ints]:
    """Ids such as `sums/3-sample7` and `chat12_turn2` name the group that they belong to."""
    first = _NUMBERED_TRY.fullmatch(ids.names[0].casefold())
    if not first:
        return {}
    found = (_NUMBERED_TRY.fullmatch(name.casefold()) for name in ids.names)
    stems = [each[1] if each else "" for each in found]
    if len(set(stems)) < _FEWEST_UNLIKE_A_TEMPLATE:
        return {}  # `gsm8k_sample_7` is of a benchmark
    noun = "conversation" if first[2] == "turn" else "problem"
    return {f"{noun} id": fingerprints(Labels(ids.codes, stems))}


def find_units(
    shared: Mapping[str, Ints],
    member: Ints,
    subset: Ints,
    declared: Units | None = None,
    varies: Callable[[Ints, Ints], bool] = lambda units, groups: True,
) -> Units | None:
    """The units of n examples; None if they are independent, for all that the data shows.

    Args:
        shared: By column, the likeliest unit first: a hash for each row, or 0.
        member: Each row's example.
        subset: (n,) each example's.
        declared: The clusters that the user or the data named. They are kept as they are.
        varies: Whether the results differ between some groups that cut across the units.
    """
    linked = {by: _linked(hashes, member, len(subset)) for by, hashes in shared.items()}
    sizes = {by: _count(codes) for by, codes in linked.items() if shared[by].any()}
    groups = {
        by: linked[by]
        for by, size in sizes.items()
        if size > 1 and _matters(linked[by]) and not _is_category(by, linked[by], subset, sizes)
    }
    if declared:
        within = _largest_within(declared.codes, groups.values())
        across = (by for by, codes in groups.items() if not nests(codes, declared.codes))
        fixed = {by: len(np.unique(groups[by][~_blank(shared[by], member)])) for by in across}
        return Units(declared.by, declared.codes, declared.is_evident, within, fixed=fixed)
    if not groups:
        return None

    (by, codes), *others = _apart(groups).items()
    crossed, fixed = {}, {}
    for other, own in others:
        blank = _blank(shared[other], member)
        values = len(np.unique(own[~blank]))
        if values < FEWEST_IN_A_SAMPLE or (_is_grid(codes, own, values) and not varies(codes, own)):
            fixed[other] = values
        else:
            crossed[other] = _with_blanks_together(own, blank)
    return Units(by, codes, True, _largest_within(codes, groups.values()), crossed, fixed)


def _apart(groups: Mapping[str, Ints]) -> dict[str, Ints]:
    """Groupings that nest, or overlap a little, are joined. Crossed ones would leave too few."""
    kept: list[tuple[str, Ints]] = []
    for other, own in groups.items():
        for at, (by, codes) in enumerate(kept):
            both = _joined(codes, own)
            if _count(both) >= max(2, min(_count(codes), _count(own)) / 2):
                kept[at] = other if _count(own) < _count(groups[by]) else by, both
                break
        else:
            kept.append((other, own))
    return dict(kept)


def _is_grid(units: Ints, other: Ints, values: int) -> bool:
    """The same values recur in most units. They may be shared things, or mere positions in each."""
    held = np.unique(other * np.int64(_count(units)) + units) // _count(units)
    is_dense = _count(units) * values <= _SPARSEST_GRID * len(units)
    return bool(is_dense and np.bincount(held).max() >= _MOST * _count(units))


def _blank(hashes: Ints, member: Ints) -> Bools:
    return np.asarray(np.bincount(member, hashes != 0) == 0)


def _with_blanks_together(codes: Ints, blank: Bools) -> Ints:
    """A few blanks belong to some of the groups seen, and must not pass for many more."""
    if not 0 < blank.mean() <= 1 - _MOST:
        return codes
    return np.asarray(pd.factorize(np.where(blank, -1, codes))[0])


def _count(codes: Ints) -> int:
    return int(codes.max()) + 1


def _matters(codes: Ints) -> bool:
    return bool(np.sum(np.bincount(codes).astype(float) ** 2) > _NEGLIGIBLE * len(codes))


def _is_category(by: str, codes: Ints, subset: Ints, sizes: Mapping[str, int]) -> bool:
    """A few wordings of a task whose content is in another column, or one for each subset."""
    thing, size = shared_thing(by), sizes[by]
    if thing in _TEMPLATES and size < min(_FEWEST_UNLIKE_A_TEMPLATE, max(sizes.values())):
        return True
    is_subsets = size == _count(subset) and nests(codes, subset)
    return is_subsets and thing is not None and thing not in _NEVER_A_CATEGORY


def nests(inner: Ints, outer: Ints) -> bool:
    """Whether each of the inner groups lies in one outer group."""
    home = np.zeros(_count(inner), dtype=outer.dtype)
    home[inner] = outer
    return np.array_equal(home[inner], outer)


def _largest_within(codes: Ints, groups: Iterable[Ints]) -> Ints | None:
    inside = (each for each in groups if _count(each) > _count(codes) and nests(each, codes))
    return min(inside, key=_count, default=None)


def _linked(hashes: Ints, member: Ints, examples: int) -> Ints:
    """Examples that share a value, in any system's row, get one number.

    So a prompt that each system wraps in its own way still links, and one that names a system's
    template links everything, and is no unit.
    """
    rows = np.flatnonzero(hashes)
    return _components(member[rows], pd.factorize(hashes[rows])[0], examples)


def _joined(one: Ints, other: Ints) -> Ints:
    return _components(one, other, _count(one))[one]


def _components(member: Ints, value: Ints, members: int) -> Ints:
    """Numbered in the order of their first members, so the order of the rows leaves no trace."""
    first = np.arange(members)
    while True:
        own, lowest = first[member], np.full(int(value.max(initial=0)) + 1, members)
        np.minimum.at(lowest, value, own)
        if np.array_equal(lowest[value], own):
            return np.asarray(pd.factorize(first)[0])
        np.minimum.at(first, own, lowest[value])
        while not np.array_equal(first, further := first[first]):
            first = further
