"""One article's figures: drawn on demand, cached between builds, and made fit to inline."""

import hashlib
import re
from collections.abc import Callable, Mapping

from markupsafe import Markup, escape

from truescore.core.progress import notice
from truescore.render.article import Drawing
from truescore.render.cache import cached
from truescore.render.figures.canvas import NARROW, WIDE, export
from truescore.render.figures.palette import VARIABLES

_TAG = re.compile(r"<[^>]+>")
_COLOUR = re.compile("|".join(VARIABLES))
_FONT = re.compile(r"font-family: '?DejaVu Sans'?")


class FigureFiles:
    def __init__(self, drawings: Mapping[str, Drawing], inputs: bytes) -> None:
        """`inputs` is all that decides the figures, beside the code that draws them."""
        self._drawings = drawings
        self._key = hashlib.sha256(inputs).hexdigest()

    def svg(self, name: str, *, narrow: bool = False) -> str:
        drawn = cached(f"{self._key} {name} {narrow}", lambda: self._draw(name, "svg", narrow)[0])
        return drawn.decode()

    def pdf(self, name: str) -> bytes:
        content, missing = self._draw(name, "pdf", narrow=False)
        if missing:
            notice(
                f"figures/{name}.pdf: the font lacks {' '.join(missing[:20])}, which will show as "
                "boxes. The SVG keeps them as text."
            )
        return content

    def _draw(self, name: str, format: str, narrow: bool) -> tuple[bytes, list[str]]:
        return export(lambda: self._drawings[name](NARROW if narrow else WIDE), format)


def social_card(title: str, finding: str, site: str) -> bytes:
    def draw() -> bytes:
        from truescore.render.figures.card import card

        return export(lambda: card(title, finding, site), "png")[0]

    return cached(f"card {(title, finding, site)}", draw)


def standalone(svg: str, description: str) -> str:
    body = _in_tags(svg[svg.index("<svg") :], lambda tag: _FONT.sub(r"\g<0>, sans-serif", tag))
    return body.replace(">", f">\n <title>{escape(description)}</title>", 1)


def inlined(svg: str, prefix: str, description: str, css_class: str) -> Markup:
    """Figures share a page, so each gets ids of its own, and the page's colours and font."""
    view = re.search(r'viewBox="[^"]+"', svg)
    body = re.sub(
        r"<defs>\s*<style.*?</defs>", "", svg[svg.index(">", svg.index("<svg")) + 1 :], flags=re.S
    )

    def adapt(tag: str) -> str:
        tag = re.sub(r'^<g id="[^"]*"', "<g", " ".join(tag.split()))
        tag = re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}-", tag)
        tag = re.sub(rf"{_FONT.pattern};? ?", "", tag)
        return _COLOUR.sub(lambda colour: f"var(--{VARIABLES[colour[0]]})", tag)

    body = re.sub(r">\s+<", "><", _in_tags(body, adapt)).strip()
    assert view
    opening = f'<svg class="{css_class}" {view[0]} role="img" aria-label="{escape(description)}">'
    return Markup(opening + body)


def _in_tags(svg: str, change: Callable[[str], str]) -> str:
    """Text between tags may be a user's, and is left alone."""
    return _TAG.sub(lambda tag: change(tag[0]), svg)
