"""The keys under which reading hands its columns to the analysis."""

from truescore.inputs.request import VERDICT
from truescore.kinds.leaderboard.agreement.reading.spellings import FIRST, SECOND, TIE

__all__ = ["AUTHORS", "GOLD", "LENGTHS", "LONGER", "ORDER", "SECOND_ORDER", "SIGNS", "VERDICT"]

GOLD = "gold"  # like VERDICT: numbers for ratings, and else text in standard spelling
ORDER = "order"
LENGTHS = ("length_a", "length_b")
AUTHORS = ("author_a", "author_b")
LONGER = "longer"  # the sign of the longer answer's side
SECOND_ORDER = "second_order"  # 1 in the rows of one order, and 0 in the other's
SIGNS = {FIRST: 1.0, SECOND: -1.0, TIE: 0.0}
