"""One screening for every column of numbers: a score, gold, a label, an anchor, a cost, a length.

A sure code for "no value" is blanked, with a notice. What may be a slip or a code is a doubt, which
only the user can settle.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from truescore.core.arrays import Bools, Floats
from truescore.core.errors import InputError
from truescore.core.notices import Notice, Topic
from truescore.core.units import is_cost
from truescore.inputs.direction import way_of
from truescore.inputs.long_table import LongTable
from truescore.inputs.no_score import codes_among, named_codes, numbers_among
from truescore.inputs.roles import Role
from truescore.inputs.schema import read_numbers
from truescore.inputs.tables.scores import is_verdict
from truescore.inputs.tables.sheet import Labels, Sheet

_FEWEST = 8  # other values, to tell a scale by


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN where blank
    column: str
    place: Callable[[int], str]
    no_score: Sequence[str]

    def screened(self, notes: list[Notice], beside: Floats | None = None) -> Floats:
        """Without codes. Any doubt is refused. `beside` are values that should share its scale."""
        numbers = self.without_codes(notes)
        if doubt := numbers.doubt(beside):
            raise InputError(doubt)
        return numbers.values

    def without_codes(self, notes: list[Notice]) -> "Numbers":
        named = named_codes(self.no_score, self.column)
        codes = numbers_among(named) if named else codes_among(self.values)
        if not len(codes) or not (coded := np.isin(self.values, codes)).any():
            return self
        found = " or ".join(f"{code:g}" for code in np.unique(self.values[coded]))
        text = f"In column {self.column!r}, {found} was read as no value"
        text += f" ({coded.sum():,} of {len(coded):,})"
        guess = "." if named else ", as it lies off the scale. Pass --no-score none if it is real."
        notes.append(Notice(text + guess, Topic.LIMIT if named else Topic.WARNING))
        return replace(self, values=np.where(coded, np.nan, self.values))

    def doubt(self, beside: Floats | None = None) -> str | None:
        """A message on the first value that would decide the result if it were misread."""
        values = self.values
        if "none" in named_codes(self.no_score, self.column) or np.isnan(values).all():
            return None
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        if high > 1 and (marked := _thousands(values, low, high)) is not None:
            row = int(marked.argmax())
            return (
                f"{self._at(row)}: {values[row]:.3f} stands beside whole numbers in the hundreds, "
                "so its point may be a thousands separator. Write numbers without one, or if they "
                "are right as they stand, pass --no-score none."
            )
        odd = _code_below(values, low, beside) or _stray(values, low, high, self.column)
        odd = odd or _code_above(values, high, beside) or _past_five(values, high, self.column)
        if not odd:
            return None
        rows, rest = values == odd[0], values[~np.isin(values, odd)]
        more = f" here and in {rows.sum() - 1:,} more rows" if rows.sum() > 1 else ""
        # Zero is a real value in most other columns.
        code = f"{self.column}=0" if odd[0] == 0 else f"{odd[0]:g}"
        return (
            f"{self._at(int(rows.argmax()))}: {odd[0]:g}{more} lies off the scale of the others, "
            f"which run from {np.nanmin(rest):g} to {np.nanmax(rest):g}. Correct it, or if it "
            f"stands for no value, pass --no-score={code}. If it is real, pass --no-score none."
        )

    def _at(self, row: int) -> str:
        return self.place(row) + (f", column {self.column!r}" if self.column else "")


def numbers_of(sheet: Sheet, role: Role, column: str, no_score: Sequence[str]) -> Numbers:
    return Numbers(
        read_numbers(sheet, role, column, no_score=no_score), column, sheet.place, no_score
    )


def screen_table(
    table: LongTable, no_score: Sequence[str], *, on_scale_of_score: str, as_given: str
) -> LongTable:
    """The further columns. A doubt about the score waits, since `--range` may settle it."""
    notes, further = list(table.notes), dict(table.further)
    for key, values in table.further.items():
        if not isinstance(values, Labels) and key != as_given:
            numbers = Numbers(values, table.columns.further.get(key, key), table.place, no_score)
            further[key] = numbers.screened(
                notes, table.score if key == on_scale_of_score else None
            )
    name = table.score_name or next((each.name for each in table.measures if each.name), "")
    doubt = Numbers(table.score, name, table.place, no_score).doubt()
    return replace(table, further=further, notes=notes, doubt=doubt)


def _code_below(values: Floats, low: float, beside: Floats | None) -> list[float]:
    """A whole number that alone lies under the scale, though not so as to settle what it means."""
    if low > 0 or low % 1 or (low == 0 and beside is None):
        return []
    count, above = np.count_nonzero(values == low), values[values > low]
    if not len(above) or above.min() < 0:
        return []
    floor = np.nan if beside is None else np.fmin.reduce(beside, initial=np.inf)
    if low == 0:  # a real zero is rare where the judge's scale starts at 1
        return [0.0] if floor >= 1 and np.ptp(above) and count > len(above) / 2 else []
    zeros = np.count_nonzero(above == 0)
    is_rare = count < (zeros / 2 if zeros else len(above) / 10)
    return [float(low)] if is_rare or (floor >= 0 and np.ptp(above)) else []


def _code_above(values: Floats, high: float, beside: Floats | None) -> list[float]:
    """A whole number that alone lies past a scale which all the other values share."""
    if beside is None or high % 1 or not len(rest := values[values < high]) or not np.ptp(rest):
        return []
    top = np.fmax.reduce(beside, initial=-np.inf)
    is_apart = high >= top + 2 or is_verdict(beside).all()
    return [float(high)] if rest.max() == top and is_apart else []


def ends_at_five(values: Floats) -> bool:
    """Whether so many marks are 5, and none is higher, that a longer scale would have shown."""
    if np.fmax.reduce(values, axis=None, initial=0) != 5 or (values < 0).any():
        return False
    return bool(np.count_nonzero(values == 5) >= max(_FEWEST, np.count_nonzero(values == 4) / 4))


def _past_five(values: Floats, high: float, column: str) -> list[float]:
    """A slip, or one code such as 9, well above marks out of five."""
    if not 8 <= high <= 10 or is_cost(column) or way_of(column) != "higher":
        return []
    odd, rest = values[values > 5], values[values <= 5]
    is_few = len(odd) <= 2 or (odd.min() == high and len(odd) <= len(rest) / 4)
    return list(map(float, odd)) if is_few and odd.min() >= 8 and ends_at_five(rest) else []


def _stray(values: Floats, low: float, high: float, column: str) -> list[float]:
    """A very few values far above verdicts, shares or marks out of ten."""
    if high <= 1 or low < 0 or is_cost(column):
        return []
    known = np.count_nonzero(~np.isnan(values))
    is_open = way_of(column) != "higher"  # a loss or a count of errors has no top
    for top in (1, 10, 100):
        count = np.count_nonzero(above := values > top)
        if not 0 < count <= max(2, known / 20):
            continue
        rest, odd = values[values <= top], values[above]
        if len(rest) < _FEWEST or not np.ptp(rest):
            return []
        if top == 1:
            is_lone = count <= max(2, known / 50)
            least: float = 10 if is_open else 2 if is_lone and is_verdict(rest).all() else 5
        elif top == 10:
            least = np.inf if is_open or (rest * 2 % 1).any() else 2 * rest.max()
        else:
            least = np.inf if is_open or np.median(rest) < 10 else 3 * top
        if odd.min() >= least:
            return list(map(float, odd))
    return []


def _thousands(values: Floats, low: float, high: float) -> Bools | None:
    """747 beside 1.494: each is whole and under 1,000, or has three digits after its point."""
    if not (low >= 0 and 100 <= high < 1000):
        return None
    marked: Bools = values % 1 > 0
    thousands, whole = 1000 * values[marked], values[values % 1 == 0]
    if not marked.any() or not len(whole) or thousands.min() < 1000:
        return None
    is_exact = np.allclose(thousands, np.round(thousands), rtol=0, atol=1e-6)
    is_apart = np.median(whole) >= 100 and np.median(values[marked]) < 20
    return marked if is_exact and is_apart and (np.round(thousands) % 10).any() else None
