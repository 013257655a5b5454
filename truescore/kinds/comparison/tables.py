"""The comparison's tables."""

from collections.abc import Sequence
from typing import Any

from truescore.kinds.comparison.results import ComparisonResults, Flips, SubsetGap
from truescore.render.numbers import Scale, whole
from truescore.render.tables.model import Column, Table, fields_of, numbers, ranges, text

SHOWN_FLIPS = 10


def comparison_tables(results: ComparisonResults, scale: Scale) -> dict[str, Table]:
    tables = {"decision": _decision(results, scale)}
    if results.subsets:
        tables["subsets"] = subset_table(results.subsets, scale)
    if results.flips:
        tables["flips"] = _flips(results.flips, scale, has_subsets=bool(results.subsets))
    if isinstance(weights := results.settings.weights, dict):
        shares = list(weights.values())
        columns = [text("Subset", weights), numbers("Weight", shares, "{:g}".format)]
        tables["weights"] = Table({"subset": list(weights), "weight": shares}, columns)
    return tables


def _decision(results: ComparisonResults, scale: Scale) -> Table:
    data: dict[str, list[Any]] = {
        "baseline": [results.baseline.name],
        "candidate": [results.candidate.name],
        **fields_of([results], "gap", "se", "low", "high", "p"),
        "margin": [results.settings.margin],
        **fields_of([results], "decision", "gained", "lost", "n"),
    }
    columns = [
        text("Decision", data["decision"]),
        numbers("n", data["n"], whole),
        *_gap_columns(data, [results.baseline.score], [results.candidate.score], scale),
        numbers("p", data["p"], scale.p),
        numbers("Lost", data["lost"], whole),
        numbers("Gained", data["gained"], whole),
    ]
    return Table(data, columns)


def subset_table(rows: Sequence[SubsetGap], scale: Scale) -> Table:
    data = fields_of(rows, *SubsetGap.model_fields)
    marks = ["" if row.decision == "undecided" else "strong" for row in rows]
    columns = [
        text("Subset", data["subset"]),
        numbers("n", data["n"], whole),
        *_gap_columns(data, data["baseline"], data["candidate"], scale),
        numbers("Adjusted p", data["p_adjusted"], scale.p),
        text("Decision", data["decision"], marks),
    ]
    return Table(data, columns)


def _gap_columns(
    data: dict[str, list[Any]], baseline: list[float], candidate: list[float], scale: Scale
) -> list[Column]:
    return [
        numbers(f"Baseline{scale.score_unit}", baseline, scale.number),
        numbers(f"Candidate{scale.score_unit}", candidate, scale.number),
        numbers(f"Gap{scale.gap_unit}", data["gap"], scale.gap),
        ranges(f"{scale.level} interval", data["low"], data["high"], scale.gap_interval),
    ]


def _flips(flips: Flips, scale: Scale, *, has_subsets: bool) -> Table:
    """One example's score is shown as the data has it, and not as a percentage."""
    data = vars(flips)
    top = {key: column[:SHOWN_FLIPS] for key, column in data.items()}
    changes = [
        f"{change}, no score" if missing else change
        for change, missing in zip(top["change"], top["missing"], strict=True)
    ]
    unit, show = "" if scale.percent else scale.score_unit, "{:,.6g}".format
    columns = [
        text("Example", top["example"]),
        *([text("Subset", top["subset"])] if has_subsets else []),
        numbers(f"Baseline{unit}", top["baseline"], show),
        numbers(f"Candidate{unit}", top["candidate"], show),
        text("Change", changes),
    ]
    return Table(data, columns)
