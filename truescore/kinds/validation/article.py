"""Assemble the validation study's article from its results."""

from functools import partial

from truescore.kinds.validation import figures, findings
from truescore.kinds.validation.results import ValidationResults
from truescore.kinds.validation.tables import validation_tables
from truescore.render.article import Article
from truescore.render.labels import labels_in
from truescore.render.numbers import whole
from truescore.render.presentation import Credits

_FIGURES = figures.errors, figures.coverage, figures.power, figures.stress


def make_article(results: ValidationResults, credits: Credits) -> Article:
    return Article(
        "validation/page.html.j2",
        context={
            "labels": labels_in("validation"),
            "designs": len(results.cases),
            "errors": findings.errors(results),
            "coverage": findings.coverage(results),
            "fair_power": findings.fair_power(results),
            "experiments": findings.experiments(results),
            "stressed": findings.stressed(results),
        },
        tables=validation_tables(results),
        figures={draw.__name__: partial(draw, results) for draw in _FIGURES},
        values={"trials": whole(results.settings.trials), "settings": whole(len(results.cases))},
        simulated=True,
    )
