"""Votes between two models each: the input of a leaderboard of battles."""

from dataclasses import dataclass
from functools import cached_property

from truescore.core.arrays import Floats, Ints
from truescore.core.results import Provenance
from truescore.inputs.tables.sheet import simplified
from truescore.inputs.verdicts import Origin, digest_of
from truescore.kinds.battles.options import BattleReading


@dataclass(frozen=True, repr=False, eq=False)
class Battles:
    """V votes, sorted by their content. Models and categories are in the order of their names."""

    models: tuple[str, ...]
    categories: tuple[str, ...]
    a: Ints
    b: Ints
    share: Floats  # a's: 1 for a win, 1/2 for a tie
    category: Ints
    groupings: dict[str, Ints]  # by column: ways in which votes may be related
    cluster: str | None  # the grouping that the page uses
    longer: Floats | None  # (a's length - b's) / their sum
    origin: Origin
    reading: BattleReading

    @cached_property
    def provenance(self) -> Provenance:
        names = [self.models, self.categories, list(map(simplified, self.groupings))]
        columns = self.a, self.b, self.share, self.category, self.longer, *self.groupings.values()
        return self.origin.provenance(digest_of(names, *columns))
