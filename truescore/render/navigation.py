"""The ways from one page to the rest of its site."""

from dataclasses import dataclass
from urllib.parse import quote

from truescore.render.presentation import Site

OVERVIEW = "overview.html"


@dataclass(frozen=True)
class Link:
    path: str  # from the site's root
    title: str
    is_current: bool
    not_built: str | None  # the reason


@dataclass(frozen=True)
class Navigation:
    brand: str
    brand_tail: str  # what follows " / " in the site's name, set lighter
    overview: str | None  # a lone report has none
    studies: list[Link]  # none where there is only one
    next: Link | None
    unbuilt: list[Link]


def navigation(site: Site, study: str | None) -> Navigation:
    links = [
        Link(page_of(each.name), each.title, each.name == study, each.not_built)
        for each in site.studies
    ]
    here = next((at for at, link in enumerate(links) if link.is_current), None)
    onward = [] if here is None else [*links[here + 1 :], *links[:here]]
    brand, _, tail = site.name.partition(" / ")
    return Navigation(
        brand=brand,
        brand_tail=tail,
        overview=OVERVIEW if links else None,
        studies=links if links[1:] else [],
        next=next((link for link in onward if not link.not_built), None),
        unbuilt=[link for link in links if link.not_built and not link.is_current],
    )


def page_of(study: str) -> str:
    return f"{quote(study)}/index.html"
