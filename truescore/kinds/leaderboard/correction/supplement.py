"""This folder's steps, as the leaderboard sees them. Analysis is loaded when it is used."""

from truescore.kinds.leaderboard.supplement import Supplement

SUPPLEMENT = Supplement(name="correction")
