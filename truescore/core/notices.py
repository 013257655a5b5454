"""What a reader must be told about how the data was read."""

from dataclasses import dataclass, field
from enum import StrEnum


class Topic(StrEnum):
    """Decides where a notice stands. The terminal prints them in this order."""

    UNITS = "units"  # related rows count as one; a page says so in its own words
    SCOPE = "scope"  # what the results are confined to: in the open limits
    GUESS = "guess"  # a guess decided the result: atop the page
    WARNING = "warning"  # the result may not be what the author meant: atop the page
    READING = "reading"  # which column played which part: with the provenance
    LIMIT = "limit"  # what was set aside or assumed: under "What this does not show"


@dataclass(frozen=True, order=True)
class Notice:
    text: str
    topic: Topic = Topic.LIMIT
    # Contents of cells. Only the terminal shows them: `text` is published, and they may be private.
    quoted: str = field(default="", compare=False)
