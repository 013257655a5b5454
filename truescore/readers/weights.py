"""Read a file of subset weights."""

import tomllib
from pathlib import Path

import numpy as np

from truescore.errors import InputError, listing, nearest
from truescore.readers import files
from truescore.readers.scores import read_scores
from truescore.readers.sheet import Expected, simplified
from truescore.readers.tables import load_sheet
from truescore.settings import WEIGHTINGS


def resolve_weights(weights: object, folder: Path = Path()) -> object:
    """A path becomes its subset weights; the name of a scheme or a mapping stays as it is."""
    if not isinstance(weights, str | Path) or weights in WEIGHTINGS:
        return weights
    path = folder / weights
    if not path.is_file():
        raise InputError(
            f"weights cannot be {str(weights)!r}: it is no file, and none of "
            f"{listing(WEIGHTINGS)}. " + ("" if path.suffix else nearest(str(weights), WEIGHTINGS))
        )
    if files.ending(path) in (".json", ".toml"):
        with files.expecting(path, "mapping of subsets to weights"), files.open_text(path) as text:
            mapping = (
                tomllib.loads(text.read()) if path.suffix == ".toml" else files.load_json(path)
            )
            return {subset: float(weight) for subset, weight in sorted(mapping.items())}
    return _from_table(path)


def _from_table(path: Path) -> dict[str, float]:
    expected = Expected(lambda name: simplified(name) in ("subset", "weight"), lambda *_: None)
    sheet = load_sheet(path, expected)
    numeric = [name for name in sheet.columns if simplified(name) in ("weight", "weights")]
    if len(sheet.columns) != 2 or len(numeric) != 1:
        raise InputError(f"{path}: a table of weights has two columns, headed subset and weight.")
    subsets = sheet.labels(next(name for name in sheet.columns if name not in numeric))
    weights: dict[str, float] = {}
    for row, weight in enumerate(read_scores(sheet, numeric[0])):
        if subsets[row] in weights or np.isnan(weight):
            raise InputError(f"{sheet.place(row)}: give {subsets[row]!r} exactly one weight.")
        weights[subsets[row]] = float(weight)
    return dict(sorted(weights.items()))
