"""The leaderboard as plain text, and what was set aside to make it."""

from collections.abc import Iterator

from truescore.kinds.leaderboard import tables
from truescore.kinds.leaderboard.findings.cautions import ranks_a_cost_highest
from truescore.kinds.leaderboard.results import RankingResults
from truescore.kinds.leaderboard.shown import LABELLED, shown_judges
from truescore.kinds.leaderboard.view import RankingView
from truescore.render.labels import labels_in
from truescore.render.numbers import count, percent
from truescore.render.terminal import as_text


def summary(view: RankingView) -> str:
    results = view.results
    shown, judges = shown_judges(results), len(results.leaderboard)
    weighting = labels_in("leaderboard")["weightings"][results.settings.weighting]
    heading = (
        f"{weighting} {view.terms.score_title.lower()} on {count(results.data.examples, 'example')}"
    )
    table = tables.standings(view)
    parts = [
        heading + (f"; the top {shown} of {judges:,}" if shown < judges else ""),
        as_text(table),
    ]
    if judges > 1:
        parts.append(matrix(results))
    return "\n\n".join(parts)


def set_aside(results: RankingResults) -> Iterator[str]:
    for exclusion in results.excluded:
        yield f"Excluded {exclusion.judge}: {tables.exclusion_reason(exclusion)}."
    gaps = results.gaps
    if gaps.blank_by_judge:
        blanks = count(sum(gaps.blank_by_judge.values()), "score")
        fate = (
            f"dropped {count(gaps.dropped, 'example')} for all"
            if gaps.dropped
            else "counted as zero"
        )
        whose = count(len(gaps.blank_by_judge), results.data.noun)
        yield f"Blank or missing: {blanks} of {whose}; {fate}."
    if gaps.blank_repeats:
        yield f"Blank: {count(gaps.blank_repeats, 'repeat')} of examples that have other repeats."
    if gaps.unweighted_subsets:
        yield f"Left out for a weight of zero: {', '.join(gaps.unweighted_subsets)}."
    if ranks_a_cost_highest(results):
        yield f"Warning: the highest {results.data.score_name} ranks first. See --lower-is-better."
    for caution in results.cautions:
        text = labels_in("leaderboard")["cautions"][caution.kind]
        yield "Warning: " + text.format(
            names=", ".join(caution.names), share=percent(caution.value)
        )


def matrix(results: RankingResults) -> str:
    places = range(min(LABELLED, len(results.leaderboard)))

    def mark(a: int, b: int) -> str:
        return "" if a == b else "x" if results.pairs.between(a, b).distinguishable else "."

    lines = ["   " + "".join(f"{b + 1:>3}" for b in places)]
    lines += [f"{a + 1:>3}" + "".join(f"{mark(a, b):>3}" for b in places).rstrip() for a in places]
    found = results.summary
    part = f"; the top {len(places)} are shown" if len(places) < len(results.leaderboard) else ""
    tally = f"Distinguishable pairs: {found.distinguishable:,} of {found.pairs:,}{part}."
    return "\n".join([*lines, "", "x distinguishable   . not distinguishable", tally])
