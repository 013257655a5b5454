"""The comparison in a few lines: for the terminal, and as Markdown for a pull request."""

import re
from collections.abc import Iterable, Iterator

from truescore.core.notices import Topic
from truescore.core.results import FRAME
from truescore.kinds.comparison.findings import find
from truescore.kinds.comparison.results import ComparisonResults, Side
from truescore.kinds.comparison.scales import scale_of
from truescore.kinds.comparison.statement import Statement
from truescore.kinds.comparison.tables import comparison_tables, subset_table
from truescore.render.tables.model import Table

_MOST_SUBSETS = 20
_HARMLESS_NAME = re.compile(r"\w([\w ./+=,()-]*[\w)])?")
_MARKDOWN_ACTIVE = re.compile(r"[\\`*_{}\[\]<>&|#!$~@]")


def as_text(results: ComparisonResults) -> str:
    found = find(results)
    first = f"{results.decision}: {_side(results.candidate)} against {_side(results.baseline)}"
    return "\n".join([first, *_plain([*found.in_brief, found.gate])])


def gate_lines(results: ComparisonResults) -> list[str]:
    """What the table of the decision does not say."""
    found = find(results)
    worse = [found.subsets] if found.subsets and found.has_worse_subset else []
    return _plain([found.gate, *found.shortfalls, *worse])


def set_aside(results: ComparisonResults) -> Iterator[str]:
    found = find(results)
    yield from _plain(found.set_aside)
    yield from (f"Warning: {line}" for line in _plain(found.cautions))


def as_markdown(results: ComparisonResults) -> str:
    found, scale = find(results), scale_of(results)
    points = [*found.in_brief, *found.set_aside, *found.cautions]
    warnings = results.provenance.notes_on(Topic.GUESS, Topic.WARNING)
    sides = (_side_in_markdown(side) for side in (results.baseline, results.candidate))
    parts = [
        f"### {found.title}",
        f"**{found.gate.worded(_text, _name)}**",
        "\n".join(f"- {point.worded(_text, _name)}" for point in points),
        *(f"> {_name(warning)}" for warning in warnings),  # these quote the user's names
        _table(comparison_tables(results, scale)["decision"]),
    ]
    if differing := [row for row in results.subsets if row.decision != "undecided"]:
        parts.append(_table(subset_table(differing[:_MOST_SUBSETS], scale), has_names=True))
    parts.append("Baseline: {}. Candidate: {}.".format(*sides))
    return "\n\n".join(parts) + "\n"


def _plain(statements: Iterable[Statement]) -> list[str]:
    return [each.worded(str, repr).replace("\u00a0", " ") for each in statements]


def _source_names_it(side: Side) -> bool:
    return side.name in (side.source, side.source.rpartition(".")[0])


def _side(side: Side) -> str:
    if side.source == FRAME:
        return side.name
    return side.source if _source_names_it(side) else f"{side.name} ({side.source})"


def _side_in_markdown(side: Side) -> str:
    source = _name(side.source)
    return source if _source_names_it(side) else f"{_name(side.name)} in {source}"


def _table(table: Table, *, has_names: bool = False) -> str:
    first, *rest = table.columns
    cells = [map(_name if has_names else _text, first.cells), *(map(_text, c.cells) for c in rest)]
    rows = [
        [_text(column.title) for column in table.columns],
        ["---:" if column.numeric else ":---" for column in table.columns],
        *zip(*cells, strict=True),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _text(text: str) -> str:
    return _MARKDOWN_ACTIVE.sub(_entity, text)


def _name(name: str) -> str:
    """As code, which is the one place where GitHub makes no link, mention or emoji of it."""
    if _HARMLESS_NAME.fullmatch(name):
        return f"`{name}`"
    return "<code>" + re.sub(r"[^\w ,-]|_", _entity, name) + "</code>"


def _entity(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"
