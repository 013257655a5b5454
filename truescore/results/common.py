"""What every kind of results shares."""

import math
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

from truescore.version import __version__

FORMAT_VERSION = 1


def _undefined_as_none(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


# The statistics mark an undefined value with NaN; results hold null, and no page shows NaN.
Maybe = Annotated[float | None, BeforeValidator(_undefined_as_none)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Provenance(Record):
    source: list[str]  # what to ask for to get the data again: addresses, or file names
    format: str
    files: list[str]  # what was really read
    remote: list[str]  # what was really downloaded
    notes: list[str]
    digest: str


class Versioned(Record):
    format_version: int = FORMAT_VERSION
    software: str = __version__
