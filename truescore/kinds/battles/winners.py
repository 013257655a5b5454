"""Read who won each vote, however it was written."""

import re

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.errors import InputError, listing
from truescore.inputs.tables.scores import read_scores
from truescore.inputs.tables.sheet import Labels, Sheet

_SHARES = {
    **dict.fromkeys(("a", "modela", "model-a", "a>b", "left", "first"), 1.0),
    **dict.fromkeys(("b", "modelb", "model-b", "b>a", "right", "second"), 0.0),
    **dict.fromkeys(("tie", "draw", "a=b", "tiebothbad", "bothbad", "tieinconsistent"), 0.5),
}


def shares_from_winner(sheet: Sheet, column: str, a: Labels, b: Labels) -> Floats:
    """The first model's share of each vote, and NaN for a blank. `a` and `b` share their names."""
    winner = Labels.of(sheet.columns[column])
    words = [re.sub(r"[\s_()\[\]]", "", name.casefold()) for name in winner.names]
    by_side = np.array([_SHARES.get(word, np.nan) for word in words])[winner.codes]
    index = {name: code for code, name in enumerate(a.names)}
    model = np.array([index.get(name, -1) for name in winner.names], dtype=np.int16)[winner.codes]
    by_name = np.select([model == a.codes, model == b.codes], [1.0, 0.0], np.nan)
    by_name[np.isnan(by_name) & (by_side == 0.5)] = 0.5

    given = winner.where(bool)
    unread_sides, unread_names = given & np.isnan(by_side), given & np.isnan(by_name)
    # A model may be called "A". A reading that fits every row wins.
    if unread_sides.any() != unread_names.any():
        return by_name if unread_sides.any() else by_side
    if (unread := unread_sides & unread_names).any():
        raise InputError(
            f"{sheet.place(int(unread.argmax()), column)}: the winner cannot be "
            f"{listing(winner.take(unread).names)}. Write model_a, model_b, A, B, tie, or the name "
            "of one of the row's two models."
        )
    if (differs := (np.abs(by_side - by_name) > 0) & (a.codes != b.codes)).any():
        row = int(differs.argmax())
        raise InputError(
            f"{sheet.place(row, column)}: {winner[row]!r} could name a side or a model, and those "
            "are different winners here. Write model_a, model_b or tie."
        )
    return np.where(unread_sides, by_name, by_side)


def shares_from_marks(sheet: Sheet, columns: list[str]) -> Floats:
    """From three columns that mark a win of the first, a win of the second, and a tie."""
    first, second, tie = marks = np.array([read_scores(sheet, column) for column in columns])
    blank = np.isnan(marks).all(axis=0)
    if (wrong := ~blank & (np.sort(np.nan_to_num(marks), axis=0).T != [0, 0, 1]).any(axis=1)).any():
        raise InputError(
            f"{sheet.place(int(wrong.argmax()))}: exactly one of {listing(columns)} must be 1, and "
            "the others 0. Give each vote a row of its own."
        )
    return np.select([first == 1, second == 1, tie == 1], [1.0, 0.0, 0.5], np.nan)
