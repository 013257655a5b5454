"""From results of any kind to a document, and to what the terminal says of them."""

from collections.abc import Iterator

from truescore.core.results import Results, ResultsOfData
from truescore.kinds import REGISTRY, Kind, kind_named
from truescore.publish.saved_results import dump_results
from truescore.render.article import Article
from truescore.render.commands import report_commands, study_commands
from truescore.render.document import Document
from truescore.render.presentation import Presentation


def document_of(results: Results, presentation: Presentation) -> Document:
    commands = ""
    if presentation.study:
        commands = study_commands(presentation.study, verifiable=presentation.saved)
    elif isinstance(results, ResultsOfData):
        entry = REGISTRY[results.kind]
        commands = report_commands(results, entry.command, entry.call)
    article = kind_named(results.kind).article(results, presentation.credits)
    return Document(article, presentation, results, dump_results(results), commands)


def unbuilt_document(kind: Kind, presentation: Presentation) -> Document:
    """The page of a study whose data could not be had."""
    article = Article("not_built.html.j2")
    if kind.unbuilt_article:
        article = kind.unbuilt_article(presentation.credits)
    commands = study_commands(presentation.study or "", verifiable=False)
    return Document(article, presentation, None, None, commands)


def notices_of(results: Results) -> Iterator[str]:
    """How the data was read, and all that was set aside."""
    if isinstance(results, ResultsOfData):
        yield from (notice.text for notice in results.provenance.notices)
    yield from kind_named(results.kind).set_aside(results)
