"""The options of a leaderboard of battles."""

from typing import Annotated, ClassVar

from truescore.core.options import Option, Options
from truescore.inputs.options import SheetName
from truescore.kinds.leaderboard.options import AlphaOption, CorrectionOption, TopOption


class BattleReading(Options):
    """Which columns to read. Usual names need no setting."""

    model_a: Annotated[str | None, Option("COLUMN", "The model shown first.")] = None
    model_b: Annotated[str | None, Option("COLUMN", "The model shown second.")] = None
    winner: Annotated[str | None, Option("COLUMN", "The side or the model that won, or a tie.")] = (
        None
    )
    category: Annotated[str | None, Option("COLUMN", "The vote's category, or 'none'.")] = None
    cluster: Annotated[
        str | None, Option("COLUMN", "Groups related votes, such as one prompt's; or 'none'.")
    ] = None
    length_a: Annotated[str | None, Option("COLUMN", "The length of the first answer.")] = None
    length_b: Annotated[str | None, Option("COLUMN", "The length of the second answer.")] = None
    sheet: SheetName = None


class BattleSettings(Options):
    """How the votes are analysed."""

    correction: CorrectionOption = "holm"
    pair: Annotated[
        tuple[str, str] | None,
        Option("A B", "The pair to break out by category. Default: the top two."),
    ] = None
    alpha: AlphaOption = 0.05
    top: TopOption = 1

    # What the shared sections ask, and a user cannot choose here. Ratings have a single test.
    test: ClassVar[str] = "guarded"
    guarded: ClassVar[bool] = False
    weighting: ClassVar[str] = "pooled"
    lower_is_better: ClassVar[bool] = False
