"""Names for the array types that the layers pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def nan_as_none(values: Floats) -> list[float | None]:
    """An array as results store it, with null for each undefined value."""
    column: list[float | None] = np.where(np.isfinite(values), values, np.array(None)).tolist()
    return column
