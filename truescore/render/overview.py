"""The overview of a site: each study's question, answer and picture, by topic."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from truescore.render.article import Article
from truescore.render.document import Document
from truescore.render.navigation import OVERVIEW, by_topic, page_of
from truescore.render.presentation import Credits, Presentation, Site
from truescore.render.provenance import describe_origin


@dataclass(frozen=True)
class Entry:
    path: str
    question: str
    title: str | None  # where it is not the question
    answer: Markup
    picture: Markup | None
    simulated: bool
    stale: bool
    warned: bool  # its page opens with a warning


def overview_files(
    documents: Sequence[Document], site: Site, credits: Credits, description: str
) -> dict[str, bytes]:
    """The page, and its link card if the site has an address."""
    entries = {document.presentation.study: _entry(document) for document in documents}
    topics = {topic: [entries[s.name] for s in own] for topic, own in by_topic(site).items()}
    words = {"topics": topics, "about": description}
    page = Presentation(credits.model_copy(update={"title": site.name}), site=site)
    files = Document(Article([], words, layout="overview.html.j2"), page).files()
    return {OVERVIEW: files.pop("index.html"), **files}


def _entry(document: Document) -> Entry:
    shown, origin = document.presentation, describe_origin(document.results)
    question = shown.credits.question or document.title
    answer, picture = document.preview()
    return Entry(
        path=page_of(shown.study or ""),
        question=question,
        title=None if document.title == question else document.title,
        answer=answer,
        picture=picture,
        simulated=document.article.simulated or shown.credits.simulated,
        stale=shown.stale,
        warned=bool(origin and origin.warnings),
    )
