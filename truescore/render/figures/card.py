"""The picture that a link to the page shows on social sites."""

import textwrap

from matplotlib.figure import Figure

from truescore.render.figures.palette import BLUE, MUTED

SIZE = 1200, 630


def card(title: str, finding: str, site: str) -> Figure:
    figure = Figure(figsize=(SIZE[0] / 72, SIZE[1] / 72), dpi=72)
    name = textwrap.fill(site, 60, max_lines=1, placeholder=" …")
    figure.text(0.06, 0.89, name, color=BLUE, fontsize=30, va="top")
    heading = textwrap.fill(title, 36, max_lines=3, placeholder=" …")
    figure.text(0.06, 0.76, heading, fontsize=52, family="DejaVu Serif", va="top", linespacing=1.2)
    summary = textwrap.fill(finding, 72, max_lines=4, placeholder=" …")
    figure.text(0.06, 0.08, summary, color=MUTED, fontsize=27, va="bottom", linespacing=1.4)
    return figure
