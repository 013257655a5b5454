"""An article as Python decides it: what each section shows, before any of it is worded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from truescore.render.figures.plot import Plot
from truescore.render.tables.model import Table

Drawing = Callable[[int], Plot]  # draws a figure at a width in pixels
LIMITS = "limits"  # the section that every page keeps


@dataclass(frozen=True)
class Exhibit:
    """A table or figure on the page. `show_table` and `show_figure` make one."""

    kind: Literal["table", "figure"]
    key: str  # of its files
    name: str  # of its anchor and its macros
    rows: Sequence[int] | None = None
    style: str = ""

    @property
    def anchor(self) -> str:
        return f"{self.kind}-{self.name}"


def show_table(
    key: str, *, rows: Sequence[int] | None = None, style: str = "", name: str = ""
) -> Exhibit:
    """`rows` picks the rows on show. A table that is shown twice needs a second `name`."""
    return Exhibit("table", key, name or key, rows, style)


def show_figure(key: str) -> Exhibit:
    return Exhibit("figure", key, key)


@dataclass(frozen=True)
class Finding:
    """A claim for the first screen, which holds the few of lowest `priority`.

    Who is first stands at 20, differences on subsets at 40, and the count of pairs at 60.
    """

    macro: str  # words it, in the section's template
    priority: int
    figure: str = ""  # opens the page if this finding does, and then leaves its section
    always: bool = False  # it is shown even after the first few


@dataclass(frozen=True)
class Display:
    """What one section shows. docs/development.md lists the macros of its template."""

    facts: Mapping[str, object] = field(default_factory=dict)  # names for its template
    # A folded section is evidence for the open one above it. One with no place adds only files,
    # findings, and sentences that other sections gather.
    place: Literal["open", "folded", "none"] = "open"
    findings: Sequence[Finding] = ()
    argument: Sequence[Exhibit] = ()  # in the open, after the macro `argument`
    evidence: Sequence[Exhibit] = ()  # folded, after the macro `evidence`
    under: str = ""  # the section that a folded one belongs to, if not the one above it
    tables: Mapping[str, Table] = field(default_factory=dict)  # each gets files, shown or not
    figures: Mapping[str, Drawing] = field(default_factory=dict)  # likewise
    files: Mapping[str, bytes] = field(default_factory=dict)  # further ones, beside the page
    worded_files: Mapping[str, str] = field(default_factory=dict)  # likewise, each by its macro
    values: Mapping[str, str] = field(default_factory=dict)  # that an author's prose may quote
    references: Sequence[str] = ()  # keys of templates/references.toml
    terminal: str = ""  # for standard output, above the findings
    set_aside: Sequence[str] = ()  # lines for standard error, before the macro of this name


@dataclass(frozen=True)
class Part:
    """A section's display, with the template that words it."""

    name: str
    template: str
    display: Display


@dataclass(frozen=True)
class Article:
    parts: Sequence[Part]
    words: Mapping[str, object] = field(default_factory=dict)  # names for every template
    simulated: bool = False
    layout: str = "layout.html.j2"

    @cached_property
    def tables(self) -> dict[str, Table]:
        return {key: table for part in self.parts for key, table in part.display.tables.items()}

    @cached_property
    def figures(self) -> dict[str, Drawing]:
        return {key: draw for part in self.parts for key, draw in part.display.figures.items()}

    @property
    def files(self) -> dict[str, bytes]:
        return {key: file for part in self.parts for key, file in part.display.files.items()}

    @property
    def values(self) -> dict[str, str]:
        return {key: value for part in self.parts for key, value in part.display.values.items()}

    @property
    def set_aside(self) -> list[str]:
        return [line for part in self.parts for line in part.display.set_aside]

    @property
    def findings(self) -> list[tuple[Part, Finding]]:
        """The strongest first."""
        found = [(part, finding) for part in self.parts for finding in part.display.findings]
        return sorted(found, key=lambda each: each[1].priority)
