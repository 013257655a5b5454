"""A page, complete before its layout is rendered: worded, ordered and numbered."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from truescore.render.article import LIMITS, Article, Exhibit, Part, show_figure, show_table
from truescore.render.figures.plot import NARROW, WIDE
from truescore.render.figures.svg import inlined
from truescore.render.prose import Prose
from truescore.render.tables.layout import Layout, lay_out
from truescore.render.wording import Wording


@dataclass(frozen=True)
class Placed:
    """An exhibit, with its number and its words."""

    exhibit: Exhibit
    label: str  # "Table 2" in the argument, "Table A2" in the evidence
    introduction: Markup
    caption: Markup
    body: Markup  # a figure's drawings, or a table that its template lays out
    table: Layout | None


@dataclass(frozen=True)
class Fold:
    """Evidence, closed until the reader opens it."""

    anchor: str
    title: Markup
    text: Markup
    exhibits: Sequence[Placed]


@dataclass(frozen=True)
class Block:
    """A point of the argument, and the evidence beneath it."""

    anchor: str
    title: Markup
    text: Markup
    exhibits: Sequence[Placed] = ()
    folds: list[Fold] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    title: str
    findings: Sequence[Markup]
    first_figure: Placed | None
    warnings: Markup
    basis: Markup  # what was scored, and how
    folds: Sequence[Fold]  # those whose point was left out
    blocks: Sequence[Block]
    scripts: Markup

    @property
    def description(self) -> str:
        return " ".join(finding.striptags() for finding in self.findings)

    @property
    def picture(self) -> Exhibit | None:
        """The first figure in the open."""
        placed = [self.first_figure, *(each for block in self.blocks for each in block.exhibits)]
        return next((p.exhibit for p in placed if p and p.exhibit.kind == "figure"), None)


def anchors_of(parts: Iterable[Part]) -> set[str]:
    """What a link can reach on a page of these parts."""
    anchors = set()
    for part in parts:
        if part.display.place != "none":
            exhibits = (*part.display.argument, *part.display.evidence)
            anchors |= {part.name, evidence_anchor(part), *(each.anchor for each in exhibits)}
    return anchors


def evidence_anchor(part: Part) -> str:
    return f"{part.name}-evidence"


def file_captions(article: Article, wording: Wording) -> Iterator[tuple[str, str]]:
    """Each table's caption for its Markdown and LaTeX, whether or not the page shows it."""
    for part in article.parts:
        for key, table in part.display.tables.items():
            worded = wording.caption(part, show_table(key)).striptags()
            by_name = f"{key.replace('_', ' ').capitalize()}, from “{wording.title}”."
            yield (
                key,
                wording.say(part, f"file_{key}").striptags() or worded or table.caption or by_name,
            )


def figure_descriptions(article: Article, wording: Wording) -> dict[str, str]:
    return {
        key: wording.description(part, key)
        for part in article.parts
        for key in part.display.figures
    }


class PageBuilder:
    def __init__(self, article: Article, wording: Wording) -> None:
        self._article, self._wording = article, wording
        self._descriptions = figure_descriptions(article, wording)
        self._counts: Counter[tuple[str, bool]] = Counter()
        self._placed: set[str] = set()

    def build(self, prose: Prose, leave_out: frozenset[str]) -> Page:
        wording, first_figure = self._wording, self._first_figure()
        parts = [part for part in self._article.parts if part.name not in leave_out]
        notes = [Block(*note) for note in prose.sections if note.anchor not in leave_out]
        blocks: list[Block] = []
        loose: list[Fold] = []
        for part in parts:
            if part.name == LIMITS:
                blocks, notes = blocks + notes, []
            if part.display.place == "open":
                blocks.append(self._block(part))
            elif part.display.place == "folded":
                hosts = [b for b in blocks if b.anchor == part.display.under] or blocks
                (hosts[-1].folds if hosts else loose).append(self._folded(part))
        return Page(
            title=wording.title,
            findings=wording.findings,
            first_figure=first_figure,
            warnings=wording.gathered("warnings"),
            basis=wording.gathered("basis"),
            folds=loose,
            blocks=blocks + notes,
            scripts=Markup("\n").join(wording.say(part, "script") for part in parts),
        )

    def _first_figure(self) -> Placed | None:
        figure = next((finding.figure for _, finding in self._article.findings), "")
        for part in self._article.parts:
            if figure in part.display.figures:
                (placed,) = self._place(part, [show_figure(figure)], folded=False)
                return replace(placed, introduction=Markup())
        return None

    def _block(self, part: Part) -> Block:
        say, display = self._wording.say, part.display
        exhibits = self._place(part, display.argument, folded=False)
        text, evidence = say(part, "evidence"), self._place(part, display.evidence, folded=True)
        fold = Fold(evidence_anchor(part), say(part, "evidence_title"), text, evidence)
        folds = [fold] if text or evidence else []
        return Block(part.name, say(part, "title"), say(part, "argument"), exhibits, folds)

    def _folded(self, part: Part) -> Fold:
        say, display = self._wording.say, part.display
        exhibits = self._place(part, [*display.argument, *display.evidence], folded=True)
        text = say(part, "argument") + say(part, "evidence")
        return Fold(part.name, say(part, "title"), text, exhibits)

    def _place(self, part: Part, exhibits: Sequence[Exhibit], *, folded: bool) -> list[Placed]:
        new = [exhibit for exhibit in exhibits if exhibit.anchor not in self._placed]
        self._placed.update(exhibit.anchor for exhibit in new)
        return [self._numbered(part, exhibit, folded) for exhibit in new]

    def _numbered(self, part: Part, exhibit: Exhibit, folded: bool) -> Placed:
        self._counts[exhibit.kind, folded] += 1
        number = f"{'A' if folded else ''}{self._counts[exhibit.kind, folded]}"
        caption, table = self._wording.caption(part, exhibit), None
        if exhibit.kind == "figure":
            body = self._drawn(exhibit.key)
        elif not (body := self._wording.say(part, f"body_{exhibit.name}")):
            whole = self._article.tables[exhibit.key]
            table = lay_out(whole if exhibit.rows is None else whole.only(exhibit.rows))
            caption = caption or Markup.escape(whole.caption)
        introduction = self._wording.say(part, f"before_{exhibit.kind}_{exhibit.name}")
        label = f"{exhibit.kind.capitalize()} {number}"
        return Placed(exhibit, label, introduction, caption, body, table)

    def _drawn(self, key: str) -> Markup:
        """Both sizes; the style sheet shows the one that fits."""
        return Markup().join(
            inlined(self._article.figures[key](width), self._descriptions[key], size)
            for size, width in (("wide", WIDE), ("narrow", NARROW))
        )
