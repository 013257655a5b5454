"""The files that only matplotlib can write."""

from truescore.core.progress import notice
from truescore.render.cache import cached
from truescore.render.figures.plot import Plot


def pdf(plot: Plot, name: str) -> bytes:
    from truescore.render.figures.as_matplotlib import export, figure_of

    content, missing = export(lambda: figure_of(plot), "pdf")
    if missing:
        notice(
            f"figures/{name}.pdf: the font lacks {' '.join(missing[:20])}, which will show as "
            "boxes. The SVG keeps them as text."
        )
    return content


def social_card(title: str, finding: str, site: str) -> bytes:
    def draw() -> bytes:
        from truescore.render.figures.as_matplotlib import export
        from truescore.render.figures.card import card

        return export(lambda: card(title, finding, site), "png")[0]

    return cached(f"card {(title, finding, site)}", draw)
