"""Render one article: its page, tables, figures and results."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from truescore.render import numbers, prose
from truescore.render.commands import reproducing_commands
from truescore.render.environment import template_environment
from truescore.render.figures.gallery import Gallery, social_card
from truescore.render.interactive import script_data
from truescore.render.page import Page
from truescore.render.presentation import Presentation
from truescore.render.tables import ensemble, leaderboard
from truescore.render.tables.model import Table
from truescore.render.tables.published import compare_published
from truescore.render.tables.validation import validation_tables
from truescore.render.values import quotable_values
from truescore.results import EnsembleResults, LeaderboardResults, Results, dump_results


@dataclass(frozen=True)
class Article:
    """Ready to render. With no results, it is the page of a study that was not built."""

    template: str
    context: dict[str, Any]
    tables: dict[str, Table]
    gallery: Gallery | None
    stored: bytes | None

    def files(self) -> dict[str, bytes]:
        """The article's own folder."""
        page = self._fresh_page()
        files = {"index.html": self._html(page, assets="", root="../"), **page.files()}
        if self.stored is not None:
            files["results.json"] = self.stored
        if self.context["url"]:
            files["card.png"] = social_card(page.metadata["title"], page.metadata["description"])
        return files

    def front_page(self) -> bytes:
        """The same page, to stand one folder above its files."""
        return self._html(self._fresh_page(), assets=f"{quote(self.context['study'])}/", root="")

    def _fresh_page(self) -> Page:
        return Page(self.tables, self.gallery, self.context["credits"].pdf)

    def _html(self, page: Page, *, assets: str, root: str) -> bytes:
        template = template_environment().get_template(self.template)
        return template.render(self.context, page=page, assets=assets, root=root).encode()


def prepare_article(results: Results | None, presentation: Presentation) -> Article:
    credits, study = presentation.credits, presentation.study
    values = quotable_values(results) if results else {}
    tables, context = _particulars(results, credits.noun)
    replication = None
    if credits.published and (results is None or isinstance(results, LeaderboardResults)):
        replication = compare_published(credits.published, results)
        tables |= replication.tables

    def markdown(text: str) -> Markup:
        return prose.inline(text.replace("{{", "\\{{"), {}, "study.toml")

    base = presentation.base_url
    context |= {
        "r": results,
        "credits": credits,
        "study": study,
        "site": presentation.site,
        "url": f"{base.rstrip('/')}/{quote(study)}/" if base and study else None,
        "prose": prose.parse_prose(
            presentation.prose if results else "", values, presentation.prose_source
        ),
        "markdown": markdown,
        "commands": reproducing_commands(results, study, saved=presentation.saved),
        "replication": replication,
    }
    stored = dump_results(results) if results else None
    gallery = Gallery(results, stored) if results and stored else None
    template = f"{results.kind}/page.html.j2" if results else "not_built.html.j2"
    return Article(template, context, tables, gallery, stored)


def _particulars(
    results: Results | None, noun: str | None
) -> tuple[dict[str, Table], dict[str, Any]]:
    if isinstance(results, LeaderboardResults):
        scale, noun = numbers.Scale.of(results), noun or results.data.noun
        return leaderboard.leaderboard_tables(results, scale, noun), {
            "scale": scale,
            "noun": noun,
            "board": results.leaderboard,
            "shown": leaderboard.shown_judges(results),
            "script_data": script_data(results, scale),
        }
    if isinstance(results, EnsembleResults):
        units = ensemble.Units(results)
        return ensemble.ensemble_tables(results, units), {"units": units}
    return (validation_tables(results) if results else {}), {}
