"""Which examples should a person review first?"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from truescore.core.results import Record
from truescore.render.article import Display, Finding, show_table
from truescore.render.numbers import fixed, whole
from truescore.render.tables.model import Table, deciding, numbers, text
from truescore.render.terminal import as_text
from truescore.sections import Section
from truescore.sections.examples.core import Audit, ExampleResults, ExamplesView

_OPEN, _FOLDED = 10, 200


class Suspects(Record):
    count: int
    by_subset: list[int]


def _compute(audit: Audit, results: ExampleResults) -> Suspects:
    subset, found = audit.board.screened.subset, audit.suspects
    by_subset = np.bincount(subset[found], minlength=len(results.data.subsets))
    return Suspects(count=int(found.sum()), by_subset=by_subset.tolist())


def _examples(audit: Audit, results: ExampleResults) -> dict[str, list[Any]]:
    """Every example, the most suspect first."""
    board, screened = audit.board, audit.board.screened
    order = np.lexsort((audit.credit.mean(axis=0), -audit.suspicion.round(9)))
    ids, agreeing = board.verdicts.examples, audit.against_the_key(np.ones(len(board.judges)))
    rows = {
        "subset": [screened.subsets[s] for s in screened.subset[order]],
        "example": [ids[at] for at in np.flatnonzero(screened.used)[order]],
        "mean": board.scores.mean(axis=0)[order].round(9).tolist(),
        "agreeing": [None] * len(order),
        "suspicion": audit.suspicion[order].round(6).tolist(),
    }
    if audit.answers is not None:
        rows["agreeing"] = agreeing[order].round().astype(int).tolist()
    if audit.listed is not None:
        rows["listed"] = audit.listed[order[:_FOLDED]].tolist()
    return rows


def _show(view: ExamplesView) -> Display:
    found, rows = view.results[Suspects], view.examples.get("suspects")
    names = view.results.data.subsets
    busiest = max(range(len(names)), key=found.by_subset.__getitem__)
    table = _table(view, rows) if rows else None
    top = range(min(_OPEN, len(table or ())))
    return Display(
        facts={"busiest": busiest, "has_rows": bool(table), "rows": len(table or ())},
        findings=[Finding("finding", 10)],
        argument=[show_table("suspects", rows=top, name="top")] if table else [],
        evidence=[show_table("suspects")] if table and len(table) > _OPEN else [],
        tables={"suspects": table} if table else {},
        values={"suspects": whole(found.count), "examples": whole(view.results.data.examples)},
        references=["dempster"],
        terminal=_heading(view) + (f"\n\n{as_text(table.only(top))}" if table else ""),
    )


def _heading(view: ExamplesView) -> str:
    better = "lower" if view.results.settings.lower_is_better else "higher"
    return f"The most suspect of {view.gist}; {better} is better"


def _table(view: ExamplesView, rows: dict[str, list[Any]]) -> Table:
    data = {key: column for key, column in rows.items() if key != "listed"}
    shown, scale = {key: column[:_FOLDED] for key, column in rows.items()}, view.scale
    # Beside its place in the list, a bare number would read as part of that.
    columns = [
        text("Example", [f"id {own}" if own.isdecimal() else own for own in shown["example"]])
    ]
    if view.results.data.subsets[1:]:
        columns.append(text("Subset", shown["subset"]))
    columns.append(numbers(f"Mean score{scale.score_unit}", shown["mean"], scale.for_prose.number))
    if view.results.reading.answer:
        columns.append(numbers("Agree on another answer", shown["agreeing"], whole))
    columns.append(deciding(numbers("Suspicion", shown["suspicion"], partial(fixed, digits=2))))
    if "listed" in shown:
        said = ["flaw found" if each else "none found" for each in shown["listed"]]
        columns.append(text("Review", said, ["strong" if each else "" for each in shown["listed"]]))
    return Table(data, columns, range(1, len(shown["example"]) + 1))


SUSPECTS = Section(
    "suspects", "examples/suspects.html.j2", _show, _compute, record=Suspects, examples=_examples
)
