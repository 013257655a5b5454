"""Assemble the leaderboard's article from its results."""

from collections.abc import Sequence
from functools import partial

from truescore.kinds.leaderboard import figures, shown, tables
from truescore.kinds.leaderboard.additions import Additions
from truescore.kinds.leaderboard.published import compare_published
from truescore.kinds.leaderboard.script_data import script_data
from truescore.kinds.leaderboard.values import quotable_values
from truescore.kinds.leaderboard.view import View
from truescore.render.article import Article
from truescore.render.labels import labels_in
from truescore.render.presentation import Credits

_FIGURES = (
    figures.leaderboard,
    figures.rank_ranges,
    figures.matrix,
    figures.subsets,
    figures.pairing,
    figures.rank_shift,
)


def make_article(view: View, additions: Sequence[Additions], credits: Credits) -> Article:
    results, scale, noun = view.results, view.scale, view.terms.noun
    replication = credits.published and compare_published(credits.published, results)
    helpers = (
        tables.choice_label,
        tables.exclusion_reason,
        tables.expected_count,
        shown.pair_rows,
        shown.moved_judges,
        shown.plotted_subsets,
    )
    return Article(
        "leaderboard/page.html.j2",
        context={
            "scale": scale,
            "noun": noun,
            "board": results.leaderboard,
            "shown": shown.shown_judges(results),
            "script_data": script_data(results, scale),
            "labels": labels_in("leaderboard"),
            "LABELLED": shown.LABELLED,
            "replication": replication,
            **{helper.__name__: helper for helper in helpers},
        },
        tables=tables.leaderboard_tables(view)
        | {name: table for each in additions for name, table in each.tables.items()}
        | (replication.tables if replication else {}),
        figures={draw.__name__: partial(draw, view) for draw in _FIGURES}
        | {name: draw for each in additions for name, draw in each.figures.items()},
        values=quotable_values(view)
        | {name: value for each in additions for name, value in each.values.items()},
    )


def make_unbuilt_article(credits: Credits) -> Article:
    """Another source's figures can be shown before there are any of our own."""
    replication = credits.published and compare_published(credits.published, None)
    return Article(
        "leaderboard/not_built.html.j2",
        context={"replication": replication},
        tables=replication.tables if replication else {},
    )
