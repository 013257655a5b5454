"""The overview of a site: each study's question, main finding and picture."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from markupsafe import Markup

from truescore.render.article import Article
from truescore.render.document import Document
from truescore.render.figures.svg import inlined
from truescore.render.navigation import OVERVIEW, page_of
from truescore.render.presentation import Credits, Presentation, Site
from truescore.render.provenance import describe_origin

_RELATIVE_LINK = re.compile(r'(<a\b[^>]*\bhref=")(?![a-z]+:|/)([#?]?)')


@dataclass(frozen=True)
class Entry:
    path: str
    question: str
    title: str | None  # where it is not the question
    finding: Markup
    picture: Markup | None
    simulated: bool
    stale: bool
    warned: bool  # its page opens with a warning


def overview_files(
    documents: Sequence[Document], site: Site, credits: Credits, description: str
) -> dict[str, bytes]:
    """The page, and its link card if the site has an address."""
    built_first = sorted(documents, key=lambda document: document.results is None)
    entries = [_entry(document, f"study-{at}") for at, document in enumerate(built_first)]
    article = Article("overview.html.j2", {"entries": entries, "about": description})
    files = Document(article, Presentation(credits, site=site), None, None, "").files()
    return {OVERVIEW: files.pop("index.html"), **files}


def _entry(document: Document, prefix: str) -> Entry:
    page, shown = document.page, document.presentation
    study, title = shown.study or "", page.metadata.get("title", "")
    question, origin = shown.credits.question or title, describe_origin(document.results)
    picture = None
    if name := next(iter(page.pictures), None):
        picture = inlined(page.figures.svg(name, narrow=True), prefix, page.descriptions[name], "")
    return Entry(
        path=page_of(study),
        question=question,
        title=None if title == question else title,
        finding=_seen_from_above(page.cut_links(page.finding), study),
        picture=picture,
        simulated=document.article.simulated or shown.credits.simulated,
        stale=shown.stale,
        warned=bool(origin and origin.warnings),
    )


def _seen_from_above(html: str, study: str) -> Markup:
    def redirect(link: re.Match[str]) -> str:
        return link[1] + (page_of(study) + link[2] if link[2] else f"{quote(study)}/")

    return Markup(_RELATIVE_LINK.sub(redirect, html))
