"""What the Python calls return: results that give tables and figures, and display briefly."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Self

from truescore.core.errors import InputError, listing, nearest
from truescore.core.names import matching
from truescore.core.notices import Topic
from truescore.core.results import Analysis, ResultsOfData
from truescore.kinds import kind_named
from truescore.publish.report import document_of
from truescore.ranking.records import Pair
from truescore.render import terminal
from truescore.render.article import Article
from truescore.render.document import Document
from truescore.render.figures.plot import WIDE
from truescore.render.numbers import count, whole
from truescore.render.presentation import Presentation
from truescore.render.tables.model import Table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_MOST_ROWS = 10
_MOST_NOTES = 5


@dataclass(frozen=True, repr=False)
class Report(Analysis):
    """Frozen results of any kind. The fields of `results.json` are its attributes."""

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        return cls(analysis.results, analysis.examples)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.results, name)

    def __dir__(self) -> list[str]:
        return [*type(self.results).model_fields, "table", "figure", "pair"]

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle cannot look up the class of the results, which a kind puts together."""
        return _unpickled, (self.results.kind, self.results.as_json(), self.examples)

    def table(self, name: str) -> pd.DataFrame:
        """One of the article's tables, with the columns of its `tables/NAME.csv`."""
        import pandas as pd

        _refuse_unknown("table", name, self._article.tables)
        frame = pd.DataFrame(dict(self._article.tables[name].data))
        # A column with no value at all holds numbers that are undefined, as when its CSV is read.
        return frame.astype({column: float for column in frame if frame[column].isna().all()})

    def figure(self, name: str) -> Figure:
        """One of the article's figures, as a `matplotlib.figure.Figure`."""
        from truescore.render.figures.as_matplotlib import export, figure_of, house_style

        _refuse_unknown("figure", name, self._article.figures)
        with house_style():
            drawn = figure_of(self._article.figures[name](WIDE))
            drawn.draw_without_rendering()  # ticks take their style when they are first drawn
        # Jupyter shows a figure by itself only once pyplot is loaded, and this is not pyplot's.
        drawn._repr_svg_ = lambda: export(lambda: drawn, "svg")[0].decode()  # type: ignore[attr-defined]
        return drawn

    def pair(self, a: str, b: str) -> Pair:
        """The comparison of two ranked judges by name; `gap` is a's score minus b's."""
        first, second = self._place(a), self._place(b)
        if first == second:
            raise InputError(f"pair() names {self.leaderboard[first].judge!r} twice. Name two.")
        found: Pair = self.pairs.between(first, second)
        return found

    def __repr__(self) -> str:
        return f"<{type(self.results).__name__}: {self._gist}>"

    def __str__(self) -> str:
        shown, more = _top_rows(self._article)
        rows = [terminal.as_text(shown)] if len(shown) else []
        return "\n".join([self._gist, *self._document.brief, *rows, *more, *self._notes()])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython's display where there is no HTML."""
        printer.text(str(self))

    def _repr_html_(self) -> str:
        article = self._article
        shown, more = _top_rows(article)
        offered = f"table(): {', '.join(article.tables)}. figure(): {', '.join(article.figures)}."
        small = "<br>".join(map(escape, [*more, *self._notes(), offered]))
        said = "<br>".join(map(escape, [self._gist, *self._document.brief]))
        # The two classes stop MathJax from reading a name's dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{said}</p>'
            f"{_html_table(shown)}<p><small>{small}</small></p></div>"
        )

    @cached_property
    def _document(self) -> Document:
        return document_of(self, Presentation())

    @property
    def _article(self) -> Article:
        return self._document.article

    @property
    def _gist(self) -> str:
        return kind_named(self.results.kind).view(self.results).gist

    def _notes(self) -> list[str]:
        """The Python calls print no notices, so the display has those that bear on the result."""
        notes = self._document.set_aside
        if isinstance(self.results, ResultsOfData):
            read = self.results.provenance
            notes = [
                *read.notes_on(Topic.UNITS, Topic.SCOPE, Topic.GUESS, Topic.WARNING),
                *notes,
                *read.notes_on(Topic.LIMIT),
            ]
        rest = len(notes) - _MOST_NOTES
        more = [f"And {count(rest, 'more note')}, which the article gives."] if rest > 0 else []
        return notes[:_MOST_NOTES] + more

    def _place(self, name: str) -> int:
        names = [row.judge for row in self.leaderboard]
        excluded = [out.judge for out in getattr(self.results, "excluded", ())]
        matches = matching(str(name), [*names, *excluded])
        if not matches:
            raise InputError(f"no {self.data.noun} is named {name!r}. {nearest(str(name), names)}")
        if matches[1:]:
            raise InputError(f"{name!r} could be {listing(matches)}. Give it in full.")
        if matches[0] not in names:
            raise InputError(
                f"{matches[0]!r} was excluded, and so was not compared. table('excluded') says why."
            )
        return names.index(matches[0])


def _unpickled(kind: str, stored: bytes, examples: dict[str, object]) -> Report:
    return Report(kind_named(kind).results.model_validate_json(stored), examples)


def _top_rows(article: Article) -> tuple[Table, list[str]]:
    """The head of the article's first table, and a line that says where the rest is."""
    on_page = (part.display for part in article.parts if part.display.place != "none")
    name, first = next(each for display in on_page for each in display.tables.items())
    rows = len(next(iter(first.data.values())))
    more = f"The first {_MOST_ROWS} of {whole(rows)} rows; table({name!r}) has all."
    return first.only(range(min(len(first), _MOST_ROWS))), [more] if len(first) > _MOST_ROWS else []


def _html_table(shown: Table) -> str:
    def cell(tag: str, text: object, numeric: bool = True) -> str:
        side = "right" if numeric else "left"
        return f'<{tag} style="text-align:{side}">{escape(str(text))}</{tag}>'

    columns = [
        [cell("th", each.full_title, each.numeric)]
        + [cell("td", text, each.numeric) for text in each.cells]
        for each in shown.columns
    ]
    if shown.ranks:
        columns.insert(0, [cell("th", "#"), *(cell("td", rank) for rank in shown.ranks)])
    head, *body = (f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _refuse_unknown(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(
            f"these results have no {what} {name!r}; choose from {listing(known, 30)}. "
            f"{nearest(str(name), known)}"
        )
