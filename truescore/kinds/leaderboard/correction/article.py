"""What a correction changes in the leaderboard's article, and what it adds."""

from dataclasses import replace
from functools import partial

from truescore.core.units import unit_of_score
from truescore.kinds.leaderboard.additions import Additions
from truescore.kinds.leaderboard.correction import figures, tables
from truescore.kinds.leaderboard.correction.findings import judge, notes, rehearsal
from truescore.kinds.leaderboard.correction.results import CorrectionResults
from truescore.kinds.leaderboard.correction.words import words
from truescore.kinds.leaderboard.results import LeaderboardResults
from truescore.kinds.leaderboard.view import Terms, View
from truescore.render.numbers import Scale, whole
from truescore.render.terminal import as_text


def correction_terms(results: LeaderboardResults, terms: Terms) -> Terms:
    found, settings = results.correction, results.settings
    if not found or found.is_complete:
        return terms
    said = words()["terms"]
    weighting = settings.weighting if len(results.subsets.names) > 1 else "pooled"
    scale = Scale.fitting(
        (row.se for row in results.leaderboard),
        percent=found.limits == (0, 1),
        alpha=settings.alpha,
        unit=unit_of_score(
            results.data.score_name, settings.unit, are_verdicts=results.data.are_verdicts
        ),
    )
    intervals = said["intervals"].format(scale.level)
    return replace(
        terms,
        scale=scale,
        score=said["score"] + words()["weighting"][weighting],
        score_intervals=intervals,
        gap_intervals=intervals,
        **said["as_written"],
    )


def correction_additions(view: View) -> Additions | None:
    if not (found := view.results.correction):
        return None
    section, rehearsed = judge.find_correction(view, found), rehearsal.find_rehearsal(view, found)
    doubt, made = notes.find_doubt(view, found), tables.correction_tables(view, found)
    method = notes.find_method(view, found)
    return Additions(
        tables=made,
        figures={"correction": partial(figures.before_and_after, view, found)},
        values=_quotable_values(view, found),
        headlines=[*section.headlines, *([notes.DoubtfulLabels()] if doubt else [])],
        warnings=[*([doubt] if doubt else []), *notes.find_warnings(view, found)],
        score_notes=[notes.LabelsUsed(method)],
        ground_truth=[notes.LabelColumn()],
        sections=[section, *([rehearsed] if rehearsed else [])],
        limits=notes.find_limits(view, found),
        methods=[method],
        references=[] if found.is_complete else words()["references"],
        terminal=f"{words()['terminal']['heading']}\n{as_text(made['correction'])}",
        set_aside=[words()["terminal"]["doubt"]] if doubt else [],
    )


def _quotable_values(view: View, found: CorrectionResults) -> dict[str, str]:
    scale = view.scale
    values = {"labelled": whole(min(row.labelled for row in found.systems))}
    for j, row in enumerate(found.systems):
        values[f"uncorrected:{view.judge(j)}"] = scale.score(row.uncorrected)
        values[f"uncorrected_rank:{view.judge(j)}"] = whole(row.uncorrected_rank)
        values[f"bias:{view.judge(j)}"] = scale.gap(row.bias)
        if found.rehearsal:
            values[f"all_labels:{view.judge(j)}"] = scale.score(found.rehearsal.scores[j])
            values[f"all_labels_rank:{view.judge(j)}"] = whole(found.rehearsal.ranks[j])
    return values
