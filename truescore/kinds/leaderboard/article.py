"""Assemble the leaderboard's article from its results."""

from functools import partial

from truescore.kinds.leaderboard import figures, shown, tables
from truescore.kinds.leaderboard.published import compare_published
from truescore.kinds.leaderboard.results import LeaderboardResults
from truescore.kinds.leaderboard.script_data import script_data
from truescore.kinds.leaderboard.values import quotable_values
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


def make_article(results: LeaderboardResults, credits: Credits) -> Article:
    scale, noun = shown.scale_of(results), credits.noun or results.data.noun
    replication = credits.published and compare_published(credits.published, results)
    helpers = (
        tables.choice_label,
        tables.exclusion_reason,
        tables.expected_count,
        tables.pair_rows,
        shown.moved_judges,
        shown.plotted_subsets,
    )
    return Article(
        "leaderboard/page.html.j2",
        context={
            "scale": scale,
            "noun": noun,
            "board": results.leaderboard,
            "shown": tables.shown_judges(results),
            "script_data": script_data(results, scale),
            "labels": labels_in("leaderboard"),
            "LABELLED": shown.LABELLED,
            "replication": replication,
            **{helper.__name__: helper for helper in helpers},
        },
        tables=tables.leaderboard_tables(results, scale, noun)
        | (replication.tables if replication else {}),
        figures={draw.__name__: partial(draw, results) for draw in _FIGURES},
        values=quotable_values(results),
    )


def make_unbuilt_article(credits: Credits) -> Article:
    """Another source's figures can be shown before there are any of our own."""
    replication = credits.published and compare_published(credits.published, None)
    return Article(
        "leaderboard/not_built.html.j2",
        context={"replication": replication},
        tables=replication.tables if replication else {},
    )
