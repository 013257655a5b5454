"""The options of a leaderboard that human labels correct."""

from typing import Annotated

from pydantic import Field

from truescore.core.options import Option, Options


class CorrectionReading(Options):
    """Joins the leaderboard's options for reading."""

    correct_by: Annotated[
        str | None,
        Option("COLUMN", "Human labels on a random few examples, to correct the scores.", "human"),
    ] = None
    rehearse: Annotated[
        Annotated[int, Field(ge=2)] | None,
        Option("K", "With --correct-by: use every K-th example's label, and check against all.", 3),
    ] = None
