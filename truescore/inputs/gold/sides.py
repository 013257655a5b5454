"""Make A the answer shown first in every row: in the verdict, gold, the lengths and the authors."""

from dataclasses import replace

import numpy as np
import pandas as pd

from truescore.core.arrays import Bools, Floats, Ints
from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice, Topic
from truescore.inputs.align import merge_spellings
from truescore.inputs.gold.spellings import FIRST, SECOND, SIGNS, TIE, bare
from truescore.inputs.long_table import LongTable
from truescore.inputs.request import AUTHORS, GOLD, LENGTHS, LONGER, ORDER, SECOND_ORDER, VERDICT
from truescore.inputs.tables.sheet import Labels

_ORIGINAL = {"original", "orig", "normal", "forward", "ab", "12", "first", "false", "no", "0"}
_SWAPPED = {"swapped", "swap", "reversed", "reverse", "flipped", "ba", "21", "second", "true", "2"}


def by_position(table: LongTable, example: Ints, verdicts_name: str | None) -> LongTable:
    """`table` holds verdicts and gold as A, B or tie. `example` numbers each row's example."""
    verdict, gold = (_signs(table.text(key)) for key in (VERDICT, GOLD))
    table, order = _with_orders(table, example, gold)
    if order is None and verdicts_name == "answer":
        raise InputError(
            f"{table.place(0)}: --verdicts-name answer needs a column 'order', with the values "
            "'original' and 'swapped'. Add one, or drop the flag if A was always shown first."
        )
    notes: list[Notice] = []

    def names_answers(sides: Floats, column: str, *, otherwise: bool) -> Bools:
        """The rows in which to exchange the sides of this column."""
        if order is not None and _keeps_its_side(table, example, order, sides, column, otherwise):
            text = f"In swapped rows, A and B were exchanged in {column!r}, which names answers."
            notes.append(Notice(text, Topic.READING))
            return _swapped_rows(table, order)
        return np.zeros(len(sides), dtype=bool)

    column = table.columns.further[GOLD]
    if order is not None and not verdicts_name:
        _refuse_ambiguous(table, example, order, gold, column)
    turned = names_answers(gold, column, otherwise=verdicts_name == "answer")
    gold, by_answer = np.where(turned, -gold, gold), bool(turned.any())
    if order is not None and verdicts_name == "answer":
        verdict = np.where(_swapped_rows(table, order), -verdict, verdict)

    further = {k: v for k, v in table.further.items() if k not in (ORDER, *LENGTHS, *AUTHORS)}
    further |= {VERDICT: _sides(verdict), GOLD: _sides(gold)}
    if order is not None and len(order.names) == 2:
        further[SECOND_ORDER] = order.codes.astype(float)
    if all(key in table.further for key in LENGTHS):
        longer = np.sign(np.subtract(*(np.asarray(table.further[key]) for key in LENGTHS)))
        rows = names_answers(longer, table.columns.further[LENGTHS[0]], otherwise=by_answer)
        further[LONGER] = np.where(rows, -longer, longer) + 0.0
    if all(key in table.further for key in AUTHORS):
        authors = Labels.joined([table.text(key) for key in AUTHORS])
        codes = authors.codes.reshape(2, -1)
        earlier = np.sign(codes[0].astype(float) - codes[1])
        rows = names_answers(earlier, table.columns.further[AUTHORS[0]], otherwise=by_answer)
        for key, side in zip(AUTHORS, np.where(rows, codes[::-1], codes), strict=True):
            further[key] = Labels(side, authors.names)
    return replace(table, further=further, notes=[*table.notes, *notes])


def _with_orders(table: LongTable, example: Ints, gold: Floats) -> tuple[LongTable, Labels | None]:
    """The column of the two orders, which then tells repeats apart too."""
    order = merge_spellings(table.text(ORDER))[0] if ORDER in table.further else None
    table = replace(table, repeat=table.repeat and merge_spellings(table.repeat)[0])
    if order is None or len(order.names) > 2:
        if not table.repeat or len(table.repeat.names) != 2:
            return table, None
        # Under any other name, two repeats are two orders if gold always changes sides.
        agreement = _between_orders(table, example, table.repeat, gold)
        if not ((agreement < 0).any() and (agreement <= 0).all()):
            return table, None
        order = table.repeat
    table = replace(table, has_orders=True)
    if not table.repeat or np.array_equal(table.repeat.codes, order.codes):
        return replace(table, repeat=order, run=None, sample=None), order
    names = [f"{each} {which}" for each in table.repeat.names for which in order.names]
    codes = table.repeat.codes.astype(np.intp) * len(order.names) + order.codes
    note = Notice("Consistency compares the first try in each order.", Topic.READING)
    return replace(table, repeat=Labels(codes, names).renamed(), notes=[*table.notes, note]), order


def _between_orders(table: LongTable, example: Ints, order: Labels, sides: Floats) -> Floats:
    """For each row: +1 if its example has the same side in both orders, -1 if not, 0 if unknown."""
    own = pd.factorize(example * len(table.judge.names) + table.judge.codes)[0]
    for group in (own, example):  # each judge may have seen only one of the orders
        first, second = (
            np.sign(np.bincount(group, np.nan_to_num(sides) * (order.codes == code)))
            for code in (0, 1)
        )
        if (agreement := (first * second)[group]).any():
            break
    return np.asarray(agreement)


def _keeps_its_side(
    table: LongTable, example: Ints, order: Labels, sides: Floats, column: str, otherwise: bool
) -> bool:
    agreement = _between_orders(table, example, order, sides)
    same, changed = agreement > 0, agreement < 0
    if same.any() and changed.any():
        odd, usual = (same, changed) if same.sum() <= changed.sum() else (changed, same)
        does = "keeps its side" if odd is same else "changes sides"
        row = int(odd.argmax())
        raise InputError(
            f"{table.place(row)}: in example {table.example[row]!r}, {column!r} {does} between "
            f"the two orders, unlike in example {table.example[int(usual.argmax())]!r}. Make A "
            "the answer shown first in every row."
        )
    return bool(same.any() or (otherwise and not changed.any()))


def _refuse_ambiguous(
    table: LongTable, example: Ints, order: Labels, gold: Floats, column: str
) -> None:
    if _keeps_its_side(table, example, order, gold, column, otherwise=False):
        row = int((_between_orders(table, example, order, gold) > 0).argmax())
        raise InputError(
            f"{table.place(row)}: {column!r} has the same side in both orders, so it names "
            "answers and not positions, and the verdicts could name either. Pass "
            "--verdicts-name position if a verdict of A is the answer shown first in its row, or "
            "--verdicts-name answer if it is the same answer in both orders."
        )


def _swapped_rows(table: LongTable, order: Labels) -> Bools:
    words = ["".join(filter(str.isalnum, bare(name))) for name in order.names]
    swapped = [word in _SWAPPED for word in words]
    if not any(swapped) and any(word in _ORIGINAL for word in words):
        swapped = [word not in _ORIGINAL for word in words]
    elif sum(swapped) != 1:
        raise InputError(
            f"{table.place(0)}: it is unclear which of the orders {listing(order.names)} shows "
            "answer B first. Name them 'original' and 'swapped'."
        )
    return np.array(swapped)[order.codes]


def _signs(sides: Labels) -> Floats:
    return np.array([SIGNS.get(name, np.nan) for name in sides.names])[sides.codes]


def _sides(signs: Floats) -> Labels:
    codes = np.nan_to_num(signs + 1, nan=3).astype(np.intp)
    return Labels(codes, [SECOND, TIE, FIRST, ""]).take(np.arange(len(codes))).renamed()
