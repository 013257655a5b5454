"""What the results of every kind of article share. Results hold no per-example data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict

from truescore.core.notices import Notice, Topic
from truescore.core.options import Options
from truescore.version import __version__

Held = TypeVar("Held", bound=BaseModel)
FORMAT_VERSION = 2
TEXTS = (
    "private texts"  # in the per-example data of a section, the key of what no study may publish
)
FRAME = "A DataFrame"  # how results name a source that has no file


def _undefined_as_none(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


# The statistics mark an undefined value with NaN; results hold null, and no page shows NaN.
FloatOrNone = Annotated[float | None, BeforeValidator(_undefined_as_none)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Provenance(Record):
    source: list[str]  # what to ask for to get the data again: addresses, or file names
    format: str
    files: list[str]  # what was really read
    remote: list[str]  # what was really downloaded
    notes: list[str]
    digest: str
    topics: list[Topic]  # of each note
    # By option, the default that the data itself sets, as a log does with its weights.
    defaults: dict[str, bool | str | dict[str, float]] = {}

    @property
    def notices(self) -> list[Notice]:
        """The notes, the most urgent topic first."""
        found = map(Notice, self.notes, self.topics)
        return sorted(found, key=lambda notice: list(Topic).index(notice.topic))

    def notes_on(self, *topics: Topic) -> list[str]:
        return [notice.text for notice in self.notices if notice.topic in topics]


class Results(Record):
    """The content of `results.json`: a kind's core, and then a record for each of its sections."""

    format_version: int = FORMAT_VERSION
    software: str = __version__
    method: int | None = None  # its kind's `method_version` when it was computed, if that is known
    kind: str

    @property
    def options(self) -> Sequence[Options]:
        """The groups of options that these results were computed with."""
        return [value for _, value in self if isinstance(value, Options)]

    @property
    def passed(self) -> bool:
        """Whether the command exits 0. Only a kind with a gate can fail."""
        return True

    @property
    def exit_code(self) -> int:
        return 0 if self.passed else 1

    def predates(self, method: int) -> bool:
        """Whether an earlier version of the method computed these, so that a page must say less."""
        return self.method is None or self.method < method

    def uses(self, option: str) -> bool:
        """Whether the option with this key had any bearing on these results."""
        return True

    def find(self, wanted: type[Held]) -> Held | None:
        """The record of one section, or one group of options, if these results hold it."""
        return next((value for _, value in self if isinstance(value, wanted)), None)

    def __getitem__(self, wanted: type[Held]) -> Held:
        if (found := self.find(wanted)) is None:
            raise KeyError(wanted)
        return found

    def as_json(self) -> bytes:
        """One top-level key a line: compact, and a diff still shows which part changed."""
        parts: list[bytes | memoryview] = []  # which may be large, and are copied only once
        for key in type(self).model_fields:
            line = self.__pydantic_serializer__.to_json(self, include={key})
            parts += b",\n" if parts else b"{\n", memoryview(line)[1:-1]
        return b"".join([*parts, b"\n}\n"])


class ResultsOfData(Results):
    """Results that were computed from files, and not simulated."""

    provenance: Provenance


@dataclass(frozen=True, repr=False)
class Analysis:
    """The hand-over from an analysis to its article. `results` are saved, and `examples` never."""

    results: Results
    examples: Mapping[str, object] = field(default_factory=dict, compare=False)  # by section
    quotes: Mapping[str, str] = field(default_factory=dict, compare=False)  # by a notice's text
