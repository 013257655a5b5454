"""Assemble the audit's article from its results."""

from functools import partial

from truescore.kinds.ensemble import figures, tables
from truescore.kinds.ensemble.results import EnsembleResults
from truescore.render.article import Article
from truescore.render.labels import labels_in
from truescore.render.numbers import fixed, percent, whole
from truescore.render.presentation import Credits

_FIGURES = figures.best_of_k, figures.correlations, figures.panels, figures.tail_check


def make_article(results: EnsembleResults, credits: Credits) -> Article:
    units = tables.Units(results)
    return Article(
        "ensemble/page.html.j2",
        context={
            "units": units,
            "labels": labels_in("ensemble"),
            "best_panels": tables.best_panels,
            "interval": tables.interval,
        },
        tables=tables.ensemble_tables(results, units),
        figures={draw.__name__: partial(draw, results) for draw in _FIGURES},
        values=_quotable_values(results),
    )


def _quotable_values(results: EnsembleResults) -> dict[str, str]:
    found = results.geometry
    values = {
        "judges": whole(len(results.panel)),
        "prompts": whole(results.data.prompts),
        "candidates": whole(results.data.candidates),
        "disagreement": fixed(found.disagreement.value),
    }
    if results.best_of_k:
        last = results.best_of_k[-1]
        values |= {
            "common_mode": fixed(found.common_mode.value),
            "effective_judges": fixed(found.effective_judges.value, 2),
            "k": whole(last.k),
            "excess": fixed(last.excess.value),
            "regret": fixed(last.regret.value),
            "tied_top": percent(results.data.tied_top_share),
        }
    return values
