"""Arrays and origins, in the form that results store them."""

import numpy as np

from truescore.arrays import Floats
from truescore.results import Provenance
from truescore.verdicts import Origin


def optional(values: Floats) -> list[float | None]:
    column: list[float | None] = np.where(np.isfinite(values), values, np.array(None)).tolist()
    return column


def provenance(origin: Origin, digest: str) -> Provenance:
    return Provenance(
        source=list(origin.source),
        format=origin.format,
        files=list(origin.files),
        remote=list(origin.remote),
        notes=list(origin.notes),
        digest=digest,
    )
