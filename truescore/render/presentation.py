"""What an author adds to the results, and where the page stands in its site."""

from dataclasses import dataclass, field
from typing import Annotated

from truescore.core.options import Option, Options
from truescore.render.published_figures import Published


class Credits(Options):
    """What the page says of itself. These change no number."""

    title: Annotated[
        str | None, Option("TEXT", "The article's title.", "A title that states the finding")
    ] = None
    short_title: Annotated[str | None, Option("TEXT", "For the navigation.", "Short title")] = None
    noun: Annotated[
        str | None, Option("WORD", "What the page calls a judge, such as 'model'.", "model")
    ] = None
    credit: Annotated[
        str | None,
        Option("TEXT", "May hold Markdown links.", "Whose runs these are, and under what licence."),
    ] = None
    ground_truth: Annotated[
        str | None,
        Option("TEXT", "May hold Markdown links.", "What the scores were graded against."),
    ] = None
    local_note: str | None = None
    simulated: Annotated[bool, Option("", "Label the data as simulated.")] = False
    authors: Annotated[
        tuple[str, ...], Option("NAME", "For the byline and the citation.", ["Your name"])
    ] = ()
    year: int | None = None
    pdf: Annotated[bool, Option("", "Also write each figure as PDF.")] = False
    published: Published | None = None


@dataclass(frozen=True)
class Neighbour:
    name: str
    title: str
    not_built: str | None = None  # the reason


@dataclass(frozen=True)
class Presentation:
    credits: Credits = field(default_factory=Credits)
    prose: str = ""
    prose_source: str = "article.md"
    study: str | None = None
    site: tuple[Neighbour, ...] = ()
    base_url: str | None = None
    saved: bool = False  # the study keeps results, so `verify` has something to check
