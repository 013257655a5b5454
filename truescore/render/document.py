"""Render an article as files: its page, tables, figures and results."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from truescore.core.results import Results
from truescore.render import prose
from truescore.render.article import Article
from truescore.render.environment import template_environment
from truescore.render.figures.svg import FigureFiles, social_card
from truescore.render.page import Page
from truescore.render.presentation import Presentation
from truescore.render.provenance import describe_origin

_BLANK_LINES_OUTSIDE_PRE = re.compile(r"(<pre>.*?</pre>)|\n\s*(?=\n)", re.DOTALL)


@dataclass(frozen=True)
class Document:
    """With no results, it is the page of a study that was not built."""

    article: Article
    presentation: Presentation
    results: Results | None
    stored: bytes | None  # the results as JSON
    commands: str  # that reproduce the page

    def files(self) -> dict[str, bytes]:
        """The article's own folder."""
        page = self._fresh_page()
        files = {"index.html": self._html(page, assets="", root="../"), **page.files()}
        if self.stored is not None:
            files["results.json"] = self.stored
        if self._context["url"]:
            files["card.png"] = social_card(page.metadata["title"], page.metadata["description"])
        return files | dict(self.article.files)

    def front_page(self) -> bytes:
        """The same page, to stand one folder above its files."""
        assets = f"{quote(self.presentation.study or '')}/"
        return self._html(self._fresh_page(), assets=assets, root="")

    def _fresh_page(self) -> Page:
        figures = FigureFiles(self.article.figures, self.stored or b"")
        return Page(self.article.tables, figures, self.presentation.credits.pdf)

    def _html(self, page: Page, *, assets: str, root: str) -> bytes:
        environment = template_environment(self.article.template_folders)
        template = environment.get_template(self.article.template)
        html = template.render(self._context, page=page, assets=assets, root=root)
        return _BLANK_LINES_OUTSIDE_PRE.sub(r"\1", html).lstrip().encode()

    @cached_property
    def _context(self) -> dict[str, Any]:
        article, shown = self.article, self.presentation
        base, study = shown.base_url, shown.study
        return {
            **article.context,
            "r": self.results,
            "headlines": article.headlines,
            "first_figure": article.first_figure,
            "origin": describe_origin(self.results),
            "credits": shown.credits,
            "simulated": article.simulated or shown.credits.simulated,
            "study": study,
            "site": shown.site,
            "url": f"{base.rstrip('/')}/{quote(study)}/" if base and study else None,
            "prose": prose.parse_prose(
                shown.prose if self.results else "", article.values, shown.prose_source
            ),
            "markdown": _markdown_of_study,
            "commands": self.commands,
        }


def _markdown_of_study(text: str) -> Markup:
    return prose.inline(text.replace("{{", "\\{{"), {}, "study.toml")
