"""Render an article as files, and as text for the terminal."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from truescore.core.results import Results
from truescore.render.article import LIMITS, Article
from truescore.render.citation import citation_of, references_of
from truescore.render.environment import template_environment
from truescore.render.figures.files import pdf, social_card
from truescore.render.figures.plot import NARROW, WIDE
from truescore.render.figures.svg import inlined, standalone
from truescore.render.navigation import OVERVIEW, navigation, page_of
from truescore.render.overrides import blaming_overrides, limits_dropped
from truescore.render.page import (
    Page,
    PageBuilder,
    anchors_of,
    figure_descriptions,
    file_captions,
)
from truescore.render.presentation import Presentation
from truescore.render.prose import Links, Prose, inline, parse_prose
from truescore.render.provenance import describe_origin, settings_of
from truescore.render.tables.formats import to_csv, to_markdown
from truescore.render.tables.latex import to_latex
from truescore.render.wording import Wording

_BLANK_LINES_OUTSIDE_PRE = re.compile(r"(<pre>.*?</pre>)|\n\s*(?=\n)", re.DOTALL)
_TERMINAL_WIDTH = 100


@dataclass(frozen=True)
class Document:
    """With no results, it is the page of a study that was not built, or the overview."""

    article: Article
    presentation: Presentation
    results: Results | None = None
    commands: str = ""  # that reproduce the page

    def files(self) -> dict[str, bytes]:
        """The article's own folder."""
        site = self.presentation.site
        files = {"index.html": self._html(self.page, assets=""), **self.article.files}
        with blaming_overrides(site.templates):
            files |= {name: text.encode() for name, text in self._table_files()}
            files |= {name: text.encode() for name, text in self._worded_files()}
            files |= dict(self._figure_files())
        if self.results:
            files["results.json"] = self.results.as_json()
        if site.base_url:
            files["card.png"] = social_card(self.title, self.page.description, site.name)
        return files

    def front_page(self) -> bytes:
        """The same page, to stand one folder above its files."""
        assets = f"{quote(self.presentation.study or '')}/"
        return self._html(self._page(assets), assets)

    def as_text(self) -> str:
        """What the sections print, then the findings in the page's own words."""
        printed = [part.display.terminal for part in self.article.parts]
        found = self.brief or (
            textwrap.fill(text, _TERMINAL_WIDTH, break_on_hyphens=False) for text in self.findings
        )
        return "\n\n".join(filter(None, [*printed, "\n".join(found)])).replace("\u00a0", " ")

    @property
    def brief(self) -> list[str]:
        """For a kind that is used without its page: lines that stand in for the findings."""
        return self._wording.lines("brief")

    @property
    def set_aside(self) -> list[str]:
        with blaming_overrides(self.presentation.site.templates):
            return [*self.article.set_aside, *self._wording.lines("set_aside")]

    @property
    def findings(self) -> list[str]:
        return [finding.striptags() for finding in self._wording.findings]

    @property
    def title(self) -> str:
        return self._wording.title

    @cached_property
    def prose(self) -> Prose:
        return self._prose(assets="")

    @cached_property
    def page(self) -> Page:
        return self._page(assets="")

    def preview(self) -> tuple[Markup, Markup | None]:
        """The answer in one sentence, and the first figure, for a page at the site's root."""
        study, picture = self.presentation.study or "", self.page.picture
        wording = self._worded(assets=f"{quote(study)}/", here=page_of(study))
        answer = wording.answer
        if self.results and (own := self.presentation.credits.card):
            answer = inline(own, self.article.values, f"the card of the study {study}")
        if picture is None:
            return answer, None
        description = figure_descriptions(self.article, wording)[picture.key]
        return answer, inlined(self.article.figures[picture.key](NARROW), description, "")

    def _page(self, assets: str) -> Page:
        with blaming_overrides(self.presentation.site.templates):
            wording = self._worded(assets) if assets else self._wording
            builder = PageBuilder(self.article, wording)
            return builder.build(self._prose(assets), self.presentation.leave_out)

    def _html(self, page: Page, assets: str) -> bytes:
        shown, overrides = self.presentation, self.presentation.site.templates
        root = "../" if shown.study and not assets else ""
        with blaming_overrides(overrides):
            layout = template_environment(overrides).get_template(self.article.layout)
            html = layout.render(self._context(assets), **self.article.words, page=page, root=root)
        if overrides and LIMITS in self._anchors and not _states_limits(page, html):
            raise limits_dropped(overrides, shown.study)
        return _BLANK_LINES_OUTSIDE_PRE.sub(r"\1", html).lstrip().encode()

    def _table_files(self) -> Iterator[tuple[str, str]]:
        for key, caption in file_captions(self.article, self._wording):
            table = self.article.tables[key]
            yield f"tables/{key}.csv", to_csv(table)
            yield f"tables/{key}.md", to_markdown(table, caption)
            yield f"tables/{key}.tex", to_latex(table, caption, key)

    def _worded_files(self) -> Iterator[tuple[str, str]]:
        for part in self.article.parts:
            for name, macro in part.display.worded_files.items():
                yield name, f"{self._wording.say(part, macro)}\n"

    def _figure_files(self) -> Iterator[tuple[str, bytes]]:
        for key, description in figure_descriptions(self.article, self._wording).items():
            drawn = self.article.figures[key](WIDE)
            yield f"figures/{key}.svg", standalone(drawn, description).encode()
            if self.presentation.credits.pdf:
                yield f"figures/{key}.pdf", pdf(drawn, key)

    @cached_property
    def _anchors(self) -> set[str]:
        leave_out = self.presentation.leave_out
        return anchors_of(part for part in self.article.parts if part.name not in leave_out)

    @cached_property
    def _wording(self) -> Wording:
        return self._worded(assets="")

    def _worded(self, assets: str, here: str = "") -> Wording:
        environment = template_environment(self.presentation.site.templates)
        return Wording(self.article, environment, {**self._context(assets), "here": here})

    def _prose(self, assets: str) -> Prose:
        shown = self.presentation
        if not (self.results and shown.prose):
            return Prose()
        gone = anchors_of(self.article.parts) - self._anchors | shown.leave_out
        links = Links(assets, frozenset(gone))
        return parse_prose(shown.prose, self.article.values, shown.prose_source, links)

    def _context(self, assets: str) -> dict[str, Any]:
        article, shown, site = self.article, self.presentation, self.presentation.site
        folder = f"{site.base_url}/{quote(shown.study)}/" if shown.study else f"{site.base_url}/"
        return {
            "r": self.results,
            "assets": assets,  # from this page to the article's files
            "here": "",  # and to the article itself
            "anchors": self._anchors,
            "tables": article.tables,
            "references": references_of(article),
            "settings": settings_of(self.results),
            "origin": describe_origin(self.results),
            "credits": shown.credits,
            "citation": self.results and citation_of(self.results, shown),
            "simulated": article.simulated or shown.credits.simulated,
            "stale": shown.stale,
            "data_changes": shown.changes,
            "study": shown.study,
            "not_built": next((s.not_built for s in site.studies if s.name == shown.study), None),
            "site": site,
            "way": navigation(site, shown.study),
            # In CSS "\/" is a slash, so the sheet means the same but cannot end its element.
            "own_style": Markup(site.stylesheet.replace("</", r"<\/")),
            "url": site.base_url and (folder if shown.study else folder + OVERVIEW),
            "card_url": site.base_url and f"{folder}card.png",
            "prose": self._prose(assets) if assets else self.prose,
            "markdown": _markdown_of_study,
            "commands": self.commands,
        }


def _states_limits(page: Page, html: str) -> bool:
    return any(b.anchor == LIMITS and b.text and b.text in html for b in page.blocks)


def _markdown_of_study(text: str) -> Markup:
    return inline(text.replace("{{", "\\{{"), {}, "study.toml")
