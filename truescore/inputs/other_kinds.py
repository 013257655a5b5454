"""Which other kind reads this data? Each kind's own reader is asked, so the two cannot disagree."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from truescore.core.errors import InputError
from truescore.core.options import non_defaults
from truescore.inputs import roles, schema
from truescore.inputs.battles import Battles, read_battles
from truescore.inputs.candidates import Candidates, read_candidates
from truescore.inputs.history import read_history
from truescore.inputs.options import (
    BattleReading,
    CandidateReading,
    HistoryReading,
    LeaderboardReading,
)
from truescore.inputs.sources import Located
from truescore.inputs.verdicts import Verdicts

_FEWEST_MEETINGS = 4  # of the average model
_MOST_LEFT_OUT = 0.05  # of the rows, as when a model meets itself


class Rival(NamedTuple):
    """Another kind that reads a table of scores."""

    kind: str
    is_likelier: bool


def is_open(reading: LeaderboardReading) -> bool:
    """Any other option of the reading says that the data is scores."""
    return {option.key for option, _ in non_defaults(reading)} <= {"cluster", "sheet"}


def kind_of(located: Located, sheet: str | None) -> str | None:
    """For data that cannot be read as scores."""
    for kind, _ in _readings(located, sheet):
        return kind
    with suppress(InputError):  # more anchors than an audit takes, among which it asks
        unanchored = CandidateReading(sheet=sheet, anchor=("none",))
        if _are_candidates(read_candidates([located], unanchored)):
            return "ensemble"
    with suppress(InputError):
        if read_history([located], HistoryReading(sheet=sheet)).column:
            return "history"
    return None


def rival_of(verdicts: Verdicts, located: Located, reading: LeaderboardReading) -> Rival | None:
    """For data that was read as these scores."""
    if not is_open(reading):
        return None
    for kind, other in _readings(located, reading.sheet):
        if isinstance(other, Battles):
            return Rival(kind, len(verdicts.judges) == 1)
        is_graded = other.label is not None and not verdicts.are_verdicts
        return Rival(kind, bool(other.anchors) or is_graded)
    return None


def _readings(located: Located, sheet: str | None) -> Iterator[tuple[str, Battles | Candidates]]:
    with suppress(InputError):
        yield "battles", read_battles([located], BattleReading(sheet=sheet))
    with suppress(InputError):
        candidates = read_candidates([located], CandidateReading(sheet=sheet))
        if _are_candidates(candidates):
            yield "ensemble", candidates


def _are_candidates(read: Candidates) -> bool:
    """A few repeated rows do not make a table of scores one of candidates."""
    return bool(read.dropped_prompts <= read.prompt.max())


def refuse_numbered_votes(verdicts: Verdicts, located: Located, sheet: str | None) -> None:
    """Unlike scores, numbers that name models recur, and do not decide the winner."""
    if not schema.matching(roles.MODEL_A, verdicts.judges):
        return
    try:
        votes = read_battles([located], BattleReading(sheet=sheet))
        number = np.array(votes.models, dtype=float)
    except ValueError:  # no votes, or scores in words such as `pass`
        return
    agreement = np.sign((number[votes.a] - number[votes.b]) * (votes.share - 0.5))
    if 2 * len(votes.a) < _FEWEST_MEETINGS * len(number) or not {-1, 1} <= set(agreement):
        return
    where = ", ".join(located.origin.files[:3])
    otherwise = "If the two sides' numbers are scores, leave the winner out with --ignore."
    if len(votes.a) >= (1 - _MOST_LEFT_OUT) * verdicts.scores.shape[1]:
        raise schema.other_kind("battles", where, otherwise)
    if verdicts.are_verdicts:  # passes and fails, which tie most of the time
        return
    # Grades often tie, but models may meet themselves too, so `init` must not choose either.
    raise InputError(
        f"{where}: the two sides hold numbers that do not decide the winner, so they may be scores "
        "or the names of models. If they are names, these are votes: use `truescore battles`, or "
        f"`init --kind battles`. {otherwise}"
    )
