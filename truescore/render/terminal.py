"""The findings as plain text, and the notices that go with them."""

import unicodedata
from collections.abc import Iterator

from truescore.render.labels import labels
from truescore.render.numbers import Scale, count, percent
from truescore.render.selections import LABELLED
from truescore.render.tables import ensemble, leaderboard
from truescore.render.tables.model import Column, Table
from truescore.results import EnsembleResults, LeaderboardResults, Results, ValidationResults


def summary(results: LeaderboardResults | EnsembleResults) -> str:
    if isinstance(results, EnsembleResults):
        tables = ensemble.ensemble_tables(results, ensemble.Units(results))
        return "\n\n".join(
            _aligned(tables[name]) for name in ("geometry", "best_of_k") if len(tables[name])
        )
    shown, judges = leaderboard.shown_judges(results), len(results.leaderboard)
    weighting = labels()["weightings"][results.settings.weighting]
    heading = f"{weighting} score on {count(results.data.examples, 'example')}"
    table = leaderboard.standings(results, Scale.of(results), results.data.noun)
    parts = [
        heading + (f"; the top {shown} of {judges:,}" if shown < judges else ""),
        _aligned(table),
    ]
    if judges > 1:
        parts.append(_matrix(results))
    return "\n\n".join(parts)


def notices(results: Results) -> Iterator[str]:
    """How the data was read, and all that was set aside."""
    if isinstance(results, ValidationResults):
        return
    yield from results.provenance.notes
    if isinstance(results, EnsembleResults):
        data = results.data
        if data.dropped_candidates:
            yield (
                f"Dropped {count(data.dropped_candidates, 'candidate')} that lacked a score or a "
                f"rival, and with them {count(data.dropped_prompts, 'prompt')}."
            )
        for judge in results.judges:
            if judge.dropped:
                yield f"Left out {judge.name}: {labels()['dropped'][judge.dropped]}."
        return
    for exclusion in results.excluded:
        yield f"Excluded {exclusion.judge}: {leaderboard.exclusion_reason(exclusion)}."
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
    for caution in results.cautions:
        text = labels()["cautions"][caution.kind]
        yield "Warning: " + text.format(
            names=", ".join(caution.names), share=percent(caution.value)
        )


def _width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text
    )


def _aligned(table: Table) -> str:
    ranks = [Column("#", list(map(str, table.ranks)))] if table.ranks else []
    padded = []
    for column in (*ranks, *table.columns):
        cells = [column.full_title if column.title == "Mean" else column.title, *column.cells]
        width = max(map(_width, cells))
        gaps = [" " * (width - _width(cell)) for cell in cells]
        padded.append(
            [g + c if column.numeric else c + g for c, g in zip(cells, gaps, strict=True)]
        )
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def _matrix(results: LeaderboardResults) -> str:
    places = range(min(LABELLED, len(results.leaderboard)))

    def mark(a: int, b: int) -> str:
        return "" if a == b else "x" if results.pairs.between(a, b).distinguishable else "."

    lines = ["   " + "".join(f"{b + 1:>3}" for b in places)]
    lines += [f"{a + 1:>3}" + "".join(f"{mark(a, b):>3}" for b in places).rstrip() for a in places]
    found = results.summary
    part = f"; the top {len(places)} are shown" if len(places) < len(results.leaderboard) else ""
    tally = f"Distinguishable pairs: {found.distinguishable:,} of {found.pairs:,}{part}."
    return "\n".join([*lines, "", "x distinguishable   . not distinguishable", tally])
