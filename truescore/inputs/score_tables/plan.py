"""What each column of a sheet of scores is, and so how the sheet lies."""

from dataclasses import dataclass, field

from truescore.core.notices import Notice
from truescore.inputs.schema import Columns


@dataclass
class Plan(Columns):
    further: dict[str, str] = field(default_factory=dict)  # like `roles`, for the request's
    ignored: set[str] = field(default_factory=set)
    scores: list[str] = field(default_factory=list)  # one, or one for each judge or example
    guesses: list[str] = field(default_factory=list)  # sentences for the reader
    notes: list[Notice] = field(default_factory=list)

    @property
    def is_wide(self) -> bool:
        return "score" not in self.roles and "judge" not in self.roles

    @property
    def is_turned(self) -> bool:
        """Each row is a system, and each column an example."""
        return "score" not in self.roles and "judge" in self.roles

    @property
    def used(self) -> set[str]:
        id_parts = self.sheet.joined.get(self.roles.get("example", ""), ())
        return {*super().used, *self.further.values(), *self.scores, *id_parts}

    @property
    def free(self) -> list[str]:
        return [name for name in self.unused if name not in self.ignored]
