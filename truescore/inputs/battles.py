"""Read tables of votes: one row a vote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice, Topic
from truescore.core.results import Provenance
from truescore.inputs import limits, roles, schema, unexplained, voters
from truescore.inputs.align import merge_spellings
from truescore.inputs.long_table import ONLY_SUBSET
from truescore.inputs.no_score import named_codes
from truescore.inputs.numbers import numbers_of
from truescore.inputs.options import BattleReading
from truescore.inputs.published import public_labels
from truescore.inputs.roles import Role
from truescore.inputs.schema import Columns
from truescore.inputs.sources import Source, locate
from truescore.inputs.tables.load import load_sheet
from truescore.inputs.tables.scores import is_blank
from truescore.inputs.tables.sheet import Labels, Sheet, plain_spelling, simplified
from truescore.inputs.verdicts import Origin, digest_of
from truescore.inputs.vote_groups import group_votes, related_columns
from truescore.inputs.vote_styles import read_controls, read_shares, relative_difference

_UNCATEGORISED = "(none)"
_SHARES = {
    **dict.fromkeys(("a", "modela", "model-a", "a>b", "left", "first"), 1.0),
    **dict.fromkeys(("b", "modelb", "model-b", "b>a", "right", "second"), 0.0),
    **dict.fromkeys(("tie", "draw", "a=b", "tiebothbad", "bothbad", "tieinconsistent"), 0.5),
}


@dataclass(frozen=True, repr=False, eq=False)
class Battles:
    """V votes, sorted by their content. Models and categories are in the order of their names."""

    models: tuple[str, ...]
    categories: tuple[str, ...]
    a: Ints
    b: Ints
    share: Floats  # a's: 1 for a win, 1/2 for a tie
    category: Ints
    groupings: dict[str, Ints]  # by column: ways in which votes may be related
    cluster: str | None  # the grouping that the page uses
    crossed: tuple[str, ...]  # the groupings that cut across it, and are allowed for too
    beside: tuple[str, ...]  # the groupings that still relate votes within the clusters
    controls: dict[str, Floats]  # each is formed as `longer` is
    longer: Floats | None  # (a's length - b's) / their sum
    origin: Origin
    reading: BattleReading

    @cached_property
    def provenance(self) -> Provenance:
        names = [self.models, self.categories, list(map(simplified, self.groupings))]
        columns = self.a, self.b, self.share, self.category, self.longer, *self.groupings.values()
        return self.origin.provenance(digest_of(names, *columns, *self.controls.values()))


@dataclass(frozen=True)
class _Table:
    a: Labels
    b: Labels
    share: Floats
    category: Labels
    groupings: dict[str, Labels]
    longer: Floats | None
    controls: dict[str, Floats]
    cluster: str | None
    roles: str
    voters: dict[str, Labels]
    notes: list[Notice]


def read_battles(sources: Sequence[Source], reading: BattleReading) -> Battles:
    located = locate(sources)
    where = listing(located.origin.files, 3)
    chosen = roles.as_chosen(roles.VOTES, reading)
    expected = schema.expected(
        [*roles.VOTES, *chosen],
        lambda header, rows, source: limits.check_scores(rows, source),
        reading.sheet,
    )
    sheets = [load_sheet(file, expected) for file in located.tables]
    voters.refuse_copies(sheets)
    tables = [_read_table(sheet, chosen, reading, alone=len(sheets) == 1) for sheet in sheets]
    del sheets
    notices = {Notice(f"Columns were read as: {table.roles}.", Topic.READING) for table in tables}
    notices.update(note for table in tables for note in table.notes)

    sides, spellings = merge_spellings(Labels.joined([t.a for t in tables] + [t.b for t in tables]))
    limits.check_judges(len(sides.names), where)
    if spellings:
        notices.add(Notice(f"Names such as {listing(spellings[0])} were read as one model."))
    renamed: list[Notice] = []
    sides = public_labels(sides, renamed)
    a, b = np.split(sides.codes, 2)
    share = np.concatenate([table.share for table in tables])
    used = (a != b) & ~np.isnan(share)
    cast = {
        name: Labels.joined([t.voters.get(name, Labels.constant("", len(t.share))) for t in tables])
        for name in sorted({name for table in tables for name in table.voters})
    }
    counted = voters.votes_of(reading.voter, cast, where) if reading.voter else np.ones_like(used)
    for left_out, why in (
        (~counted, "another voter cast"),
        (a == b, "sets a model against itself"),
        (~used & (a != b), "has no winner"),
    ):
        if left_out.any():
            notices.add(Notice(f"Each vote that {why} was left out: {left_out.sum():,} in all."))
    used &= counted
    if used.sum() < 2:
        raise InputError(f"{where}: fewer than two votes name a winner among two different models.")

    for column, each in () if reading.voter else cast.items():
        voters.refuse_opposed(column, each.take(used), a[used], b[used], share[used], where)

    sides = sides.take(np.tile(used, 2))
    category = Labels.joined([table.category for table in tables]).take(used)
    category, spellings = merge_spellings(category)
    if spellings:
        notices.add(Notice("Categories that differ only in case or spacing were read as one."))
    category = public_labels(category, renamed)
    notices.update(renamed)
    related = _related(tables, used.nonzero()[0], where)
    lengths = [table.longer for table in tables if table.longer is not None]
    longer = np.concatenate(lengths)[used] if len(lengths) == len(tables) else None
    controls = {n: np.concatenate([t.controls[n] for t in tables])[used] for n in reading.control}
    a, b = np.split(_narrow(sides.codes), 2)
    share = share[used]
    # Sorted by content, so that the order of the rows leaves no trace.
    outcome = (2 * share).astype(np.int8)
    keys = [*controls.values(), None if np.array_equal(outcome, 2 * share) else share, longer]
    keys += [*(_narrow(cells.codes) for cells in related.values()), outcome, b, a]
    order = np.lexsort([*(key for key in keys if key is not None), _narrow(category.codes)])
    groups = group_votes(
        {name: Labels(cells.codes[order], cells.names) for name, cells in related.items()},
        tables[0].cluster,
        (np.minimum(a, b).astype(np.intp) * len(sides.names) + np.maximum(a, b))[order],
        category.codes[order],
        find=not reading.cluster,
    )
    notices.update(groups.notices)
    return Battles(
        models=tuple(sides.names),
        categories=tuple(category.names),
        a=a[order],
        b=b[order],
        share=share[order],
        category=category.codes[order],
        groupings=groups.groupings,
        cluster=groups.cluster,
        crossed=groups.crossed,
        beside=groups.beside,
        controls={name: values[order] for name, values in controls.items()},
        longer=None if longer is None else longer[order],
        origin=replace(located.origin, format="table of votes", notices=tuple(sorted(notices))),
        reading=reading,
    )


def _read_table(sheet: Sheet, chosen: list[Role], reading: BattleReading, *, alone: bool) -> _Table:
    ignored = schema.ignored_columns(sheet, reading.ignore, must_exist=alone)
    columns = schema.assign(sheet, chosen, ignored=ignored)
    found, notes = columns.roles, list[Notice]()
    related = related_columns(sheet.columns.keys() - ignored)
    free = [name for name in columns.unused if name not in (*ignored, *related)]
    unexplained.refuse_weights(sheet, free, "If it is a number of votes, pass --count {}.")
    if "count" in found:
        columns.sheet = sheet = _one_row_a_vote(sheet, found["count"])
    sides = Labels.joined([columns.labels(roles.MODEL_A), columns.labels(roles.MODEL_B)])
    a, b = (Labels(codes, sides.names) for codes in np.split(sides.codes, 2))
    category = Labels.constant(ONLY_SUBSET, len(sheet.numbers))
    if "category" in found:
        category = columns.labels(roles.CATEGORY)
        category = category.renamed([name or _UNCATEGORISED for name in category.names])
    related += [found["cluster"]] if "cluster" in found else []
    if simplified(found.get("winner", "")) == "share_a":
        share = read_shares(sheet, found["winner"])
    elif "winner" in found:
        share = _shares_from_winner(columns, a, b, reading.no_score)
    else:
        share = _shares_from_marks(sheet, columns.several["winner"])
    for rows in unexplained.marked_rows(sheet, reading.no_score, free).values():
        share = np.where(rows, np.nan, share)
    notes += unexplained.check_status(sheet, free, share[np.newaxis], reading.no_score)
    lengths = [role for role in chosen if role.name.startswith("length")]
    who = voters.voter_columns(sheet.columns.keys() - ignored - {found.get("category")})
    return _Table(
        a,
        b,
        share,
        category,
        {name: Labels.of(sheet.columns[name]) for name in sorted(related)},
        _longer(columns, lengths, reading.no_score, notes),
        read_controls(columns, reading.control, ~np.isnan(share)),
        found.get("cluster"),
        ", ".join(columns.described(chosen)),
        {name: Labels.of(sheet.columns[name]) for name in who},
        notes,
    )


def _one_row_a_vote(sheet: Sheet, column: str) -> Sheet:
    counts = schema.read_numbers(sheet, roles.COUNT, column)
    if (wrong := ~(counts >= 0) | (counts % 1 != 0)).any():
        raise InputError(
            f"{sheet.place(int(wrong.argmax()), column)}: a number of votes is whole, and zero or "
            f"more. Correct it, or count each row once with {unexplained.flag('ignore', column)}."
        )
    limits.check_scores(int(counts.sum()), sheet.source)
    rows = np.repeat(np.arange(len(counts)), counts.astype(np.intp))
    cells = {name: each.iloc[rows].reset_index(drop=True) for name, each in sheet.columns.items()}
    return replace(sheet, columns=cells, numbers=np.asarray(sheet.numbers)[rows])


def _longer(
    columns: Columns, lengths: list[Role], no_score: Sequence[str], notes: list[Notice]
) -> Floats | None:
    """A lone length is of no use, and loses its role."""
    sheet = columns.sheet
    if not all(role.name in columns.roles for role in lengths):
        if any(role.given for role in lengths):
            raise InputError(f"{sheet.source}: give both --length-a and --length-b, or neither.")
        for role in lengths:
            columns.roles.pop(role.name, None)
        return None
    first, second = (
        numbers_of(sheet, role, columns.roles[role.name], no_score).screened(notes)
        for role in lengths
    )
    if (negative := (first < 0) | (second < 0)).any():
        raise InputError(
            f"{sheet.place(int(negative.argmax()))}: a length is negative. Leave it blank if it "
            "is not known."
        )
    return relative_difference(first, second)


def _related(tables: list[_Table], used: Ints, where: str) -> dict[str, Labels]:
    """The columns that every table has, and that may put some votes together."""
    found, cluster = {}, tables[0].cluster
    if any(table.cluster != cluster for table in tables):
        raise InputError(f"{where}: the files differ in their cluster column. Pass --cluster none.")
    for column in tables[0].groupings:
        if all(column in table.groupings for table in tables):
            labels = Labels.joined([table.groupings[column] for table in tables]).take(used)
            if column == cluster and (len(labels.names) == 1 or "" in labels.names):
                cause = "is blank for some votes" if "" in labels.names else "has a single value"
                raise InputError(
                    f"{where}: the cluster column {column!r} {cause}, so no error can be "
                    "estimated. Correct it, or pass --cluster none."
                )
            found[column] = labels
    return found


def _narrow(codes: Ints) -> Ints:
    """Narrow integers sort in linear time."""
    return codes.astype(np.min_scalar_type(-int(codes.max()) - 2))


def _shares_from_winner(columns: Columns, a: Labels, b: Labels, no_score: Sequence[str]) -> Floats:
    """The first model's share of each vote, and NaN for a blank. `a` and `b` share their names."""
    sheet, column = columns.sheet, columns.roles["winner"]
    winner, codes = Labels.of(sheet.columns[column]), named_codes(no_score, column)
    headings = {_word(columns.roles["model_a"]): 1.0, _word(columns.roles["model_b"]): 0.0}
    shares = _SHARES | headings
    by_side = np.array([shares.get(_word(name), np.nan) for name in winner.names])[winner.codes]
    index: dict[str, int] = {}
    plain = np.array([index.setdefault(plain_spelling(name), len(index)) for name in a.names])
    model = np.array([index.get(plain_spelling(name), -1) for name in winner.names])[winner.codes]
    by_name = np.select([model == plain[a.codes], model == plain[b.codes]], [1.0, 0.0], np.nan)
    by_name[np.isnan(by_name) & (by_side == 0.5)] = 0.5

    # A model may be called "NA". "None" may mean a tie, so it is no blank.
    blanks = {name for name in winner.names if is_blank(name) and name.casefold() != "none"}
    given = winner.where(lambda name: name not in blanks) | ~np.isnan(by_name)
    given &= winner.where(lambda name: name.casefold() not in codes)
    by_side[~given] = by_name[~given] = np.nan
    unread_sides, unread_names = given & np.isnan(by_side), given & np.isnan(by_name)
    # A model may be called "A". A reading that fits every row wins.
    if unread_sides.any() != unread_names.any():
        return by_name if unread_sides.any() else by_side
    if (unread := unread_sides & unread_names).any():
        raise InputError(
            f"{sheet.place(int(unread.argmax()), column)}: the winner cannot be "
            f"{listing(winner.take(unread).names)}. Write model_a, model_b, A, B, tie, or the name "
            "of one of the row's two models. Name any word for no vote with --no-score."
        )
    if (differs := (np.abs(by_side - by_name) > 0) & (a.codes != b.codes)).any():
        row = int(differs.argmax())
        raise InputError(
            f"{sheet.place(row, column)}: {winner[row]!r} could name a side or a model, and those "
            "are different winners here. Write model_a, model_b or tie."
        )
    return np.where(unread_sides, by_name, by_side)


def _word(name: str) -> str:
    return re.sub(r"[_()\[\]]", "", plain_spelling(name))


def _shares_from_marks(sheet: Sheet, columns: list[str]) -> Floats:
    """From three columns that mark a win of the first, a win of the second, and a tie."""
    first, second, tie = marks = np.array(
        [schema.read_numbers(sheet, roles.WINNER, column) for column in columns]
    )
    blank = np.isnan(marks).all(axis=0)
    if (wrong := ~blank & (np.sort(np.nan_to_num(marks), axis=0).T != [0, 0, 1]).any(axis=1)).any():
        raise InputError(
            f"{sheet.place(int(wrong.argmax()))}: exactly one of {listing(columns)} must be 1, and "
            "the others 0. Give each vote a row of its own."
        )
    return np.select([first == 1, second == 1, tie == 1], [1.0, 0.0, 0.5], np.nan)
