"""Build every study into one site."""

from html import escape
from pathlib import Path
from urllib.parse import quote

from truescore.core.cache import write_whole
from truescore.core.errors import InputError
from truescore.core.progress import notice
from truescore.publish.compute import Outcome, obtain
from truescore.publish.report import document_of, notices_of, unbuilt_document
from truescore.publish.saved_results import dump_results
from truescore.publish.study import Study, find_studies
from truescore.publish.swap import swap_in
from truescore.render.presentation import Neighbour, Presentation


def build_site(
    folder: Path, target: Path, *, data: Path | None, refresh: bool, base_url: str | None
) -> list[str]:
    """Returns the names of the studies whose data could not be fetched."""
    if base_url and not base_url.startswith(("http://", "https://")):
        raise InputError(f"--base-url {base_url}: give the whole address, from https://.")
    if data is not None and not data.is_dir():
        raise InputError(f"--data {data}: no such folder.")
    studies = find_studies(folder)
    if any(target.resolve() in (s.folder.resolve(), s.folder.resolve().parent) for s in studies):
        raise InputError(f"{target}: this folder holds the studies. Give -o another.")
    outcomes = [_results_of(study, data, refresh, target) for study in studies]
    site = tuple(
        Neighbour(
            study.name,
            study.credits.short_title or study.credits.title or study.name,
            None if outcome.results else outcome.failure,
        )
        for study, outcome in zip(studies, outcomes, strict=True)
    )

    front = next((at for at, outcome in enumerate(outcomes) if outcome.results), 0)
    files: dict[str, bytes] = {}
    for at, (study, outcome) in enumerate(zip(studies, outcomes, strict=True)):
        source = str(study.folder / "article.md")
        presentation = Presentation(
            study.credits,
            study.prose,
            source,
            study.name,
            site,
            base_url,
            study.outline.save_results,
        )
        document = (
            document_of(outcome.results, presentation)
            if outcome.results
            else unbuilt_document(study.kind, presentation)
        )
        files |= {f"{study.name}/{name}": content for name, content in document.files().items()}
        if at == front:
            files["index.html"] = document.front_page()
    if base_url:
        files["sitemap.xml"] = _sitemap(base_url, [study.name for study in studies])
    swap_in(files, target)
    return [study.name for study, outcome in zip(studies, outcomes, strict=True) if outcome.failure]


def _results_of(study: Study, data: Path | None, refresh: bool, target: Path) -> Outcome:
    try:
        outcome = obtain(
            study, data, refresh=refresh, published=target / study.name / "results.json"
        )
    except InputError as error:
        raise InputError(f"study {study.name}: {error}") from None
    if outcome.failure:
        notice(f"{study.name}: {outcome.failure}")
    if outcome.results is None:
        notice(f"{study.name}: not built; its page says why.")
    elif not outcome.computed:
        notice(f"{study.name}: using the saved results.")
    else:
        notice(f"{study.name}: computed.")
        for line in notices_of(outcome.results):
            notice(f"  {line}")
        if study.outline.save_results:
            write_whole(study.saved, dump_results(outcome.results))
    return outcome


def _sitemap(base_url: str, names: list[str]) -> bytes:
    base = escape(base_url.rstrip("/"))
    pages = [f"{base}/", *(f"{base}/{quote(name)}/" for name in names)]
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
        + "".join(f"<url><loc>{page}</loc></url>\n" for page in pages)
        + "</urlset>\n"
    ).encode()
