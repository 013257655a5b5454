"""The CSV writer, against the standard library's."""

import csv
import io

import numpy as np

from truescore.render.tables.formats import to_csv
from truescore.render.tables.model import Table


def by_the_library(data):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([data, *zip(*data.values(), strict=True)])
    return out.getvalue()


def test_floats_of_every_size_are_written_as_python_writes_them():
    rng = np.random.default_rng(0)
    sizes = rng.normal(size=4000) * 10.0 ** rng.integers(-30, 30, 4000)
    round_ones = [sign * 10.0**power for power in range(-320, 300) for sign in (1, -1)]
    values = [*sizes.tolist(), *round_ones, 0.0, -0.0, None, float("inf"), float("nan")]
    data = {"value": values, "row": list(range(len(values)))}
    assert to_csv(Table(data, [])) == by_the_library(data)


def test_quoting_and_mixed_columns():
    data = {"a,b": ['say "x"', "", "two\nlines", None], "mixed": [1, 1.0, np.float64(0.5), None]}
    assert to_csv(Table(data, [])) == by_the_library(data)
    assert to_csv(Table({"alone": ["", None]}, [])) == by_the_library({"alone": ["", None]})
    assert to_csv(Table({"empty": []}, [])) == "empty\n"
