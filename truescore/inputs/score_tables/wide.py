"""Decide which columns of a wide table are systems, and which are costs, ids or metrics."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from truescore.core.arrays import Floats
from truescore.core.errors import listing
from truescore.core.names import words
from truescore.core.units import is_cost
from truescore.inputs.direction import way_of
from truescore.inputs.no_score import codes_among, is_grader_error
from truescore.inputs.schema import UnclearTableError
from truescore.inputs.tables import column_names as names
from truescore.inputs.tables.scores import is_text, is_verdict, parse_labels
from truescore.inputs.tables.sheet import Labels, Sheet
from truescore.inputs.tables.summaries import derived_columns, is_summary
from truescore.inputs.unexplained import may_record_failure, weights_among

_NOT_A_RIVAL = ("label", "gold", "human", "ground_truth", "answer", "target", "prediction", "pred")


def possible_judges(sheet: Sheet, columns: Collection[str]) -> list[str]:
    """Fields of nested records count only where no plain column holds scores."""
    named = [c for c in columns if not (is_summary(c) or names.is_never_a_judge(c))]
    plain = [name for name in named if name not in sheet.nested]
    return named if all(is_text(sheet.columns[name]) for name in plain) else plain


def score_columns(sheet: Sheet, columns: Collection[str], guesses: list[str]) -> list[str]:
    """Those of `columns` that hold a system's scores."""
    numeric = [c for c in possible_judges(sheet, columns) if not is_text(sheet.columns[c])]
    described = [name for name in numeric if names.describes_example(name)]
    # Beside verdicts, a `target` of other numbers holds the answers to the questions.
    golds = [n for n in numeric if names.is_gold(n) and not is_verdict(_numbers(sheet, n)).all()]
    others = (name for name in numeric if name not in (*golds, *described))
    if golds and all(is_verdict(_numbers(sheet, name)).all() for name in others):
        described += golds
    if 0 < len(described) < len(numeric):
        guesses.append(f"Left out, as they describe the example: {listing(described)}.")
        numeric = [name for name in numeric if name not in described]
    weights = weights_among(sheet, numeric)  # which are refused
    numeric = [name for name in numeric if name not in weights] or numeric
    suspect = [
        name
        for name in numeric
        if names.mentions_measure(name)
        or names.is_id(name)
        or is_grader_error(name)
        or names.is_counted(name)
        or may_record_failure(name)
    ]
    if not suspect or not (plain := [name for name in numeric if name not in suspect]):
        # A table of nothing but costs compares costs.
        return [name for name in numeric if not names.is_id(name)] or numeric
    scale = np.unique(np.concatenate([_numbers(sheet, name) for name in plain[:20]]))

    def is_system(name: str) -> bool:
        """Such as "low-cost", whose scores take the same few values as the others'."""
        if names.is_measure(name) or is_grader_error(name) or may_record_failure(name):
            return False
        own = _numbers(sheet, name)
        return bool(is_verdict(own).all() or (len(scale) <= 21 and np.isin(own, scale).all()))

    aside = [name for name in suspect if not is_system(name)]
    # `a_latency` and `b_latency` are the systems, unless `a` and `b` stand beside them.
    subjects = {words(name).split("_")[0] for name in plain}
    compared = [
        name
        for name in aside
        if names.mentions_measure(name) and not names.is_measure(name)
        if not subjects & set(words(name).split("_"))
    ]
    if len(compared) > len(plain):
        aside = [name for name in aside if name not in compared]
    if aside:
        guesses.append(f"Left out, as costs, ids or the like and not systems: {listing(aside)}.")
    return [name for name in numeric if name not in aside]


def likeliest_scores(sheet: Sheet, columns: Collection[str]) -> list[str]:
    """To suggest: verdicts first, then metrics; and a cost or a count only if there is no other."""
    others = [c for c in columns if not (names.mentions_measure(c) or names.is_counted(c))]
    varied = [
        name
        for name in others or columns
        if len(_numbers(sheet, name)) and np.ptp(_numbers(sheet, name))
    ]
    return sorted(
        varied, key=lambda c: (not is_verdict(_numbers(sheet, c)).all(), not names.is_metric(c))
    )


def rivals_of(sheet: Sheet, score: str, columns: Collection[str]) -> list[str]:
    """The columns that hold scores on the scale of `score`, and so may be systems like it."""
    if is_text(sheet.columns[score]):
        return []
    own = _numbers(sheet, score)

    def is_alike(other: Floats) -> bool:
        if not len(own) or len(np.unique(other)) < 2:
            return False
        if is_verdict(own).all() or is_verdict(other).all():
            return bool(is_verdict(own).all() and is_verdict(other).all())
        slack = np.ptp(own) / 2
        return bool(own.min() - slack <= other.min() and other.max() <= own.max() + slack)

    rivals = [
        name
        for name in score_columns(sheet, [score, *columns], [])
        if name != score and name not in sheet.nested
        if not (names.is_metric(name) or words(name) in _NOT_A_RIVAL)
        if names.leaf(score) not in words(name) and is_alike(_numbers(sheet, name))
    ]
    parts = np.array([parse_labels(Labels.of(sheet.columns[name])) for name in [score, *rivals]])
    return [] if derived_columns([score, *rivals], parts) else rivals


def _is_metric(name: str) -> bool:
    is_fault = "_" not in words(name) and way_of(name) == "lower" and not is_cost(name)
    return is_fault or names.is_metric(name) or words(name) in ("acc", "accuracy")


def refuse_metrics(sheet: Sheet, columns: list[str]) -> None:
    """Ranking one system's metrics against each other would answer no question."""
    metrics = list(filter(_is_metric, columns))
    if len(metrics) == len(columns) > 1:
        raise UnclearTableError(
            f"{sheet.source}: {listing(metrics)} are metrics of one system, not systems to rank. "
            "Choose one with --score. To compare them all the same, use a long table.",
            sheet.columns,
            [{"score": name} for name in metrics],
        )
    if metrics and len(columns) > 1:
        raise UnclearTableError(
            f"{sheet.source}: {listing(metrics)} is named like a metric, and would be ranked as a "
            "system. Make it the score with --score, or leave it out with --ignore.",
            sheet.columns,
            [{"score" if len(columns) < len(metrics) + 2 else "ignore": name} for name in metrics],
        )
    endings = {words(name).rpartition("_")[2] for name in columns if name not in metrics}
    if len(mixed := sorted(filter(_is_metric, endings))) > 1:
        raise UnclearTableError(
            f"{sheet.source}: the columns end in different metrics ({listing(mixed)}), which "
            "cannot be ranked against each other. Keep one, and leave out the rest with --ignore.",
            sheet.columns,
            [{"ignore": name} for name in columns if words(name).endswith(mixed[-1])][:1],
        )


def check_scales(sheet: Sheet, columns: list[str], table: Floats, guesses: list[str]) -> None:
    """Refuse a column whose values no system of this (J, n) table could have given."""
    codes = codes_among(table.ravel())
    scores = {
        name: np.where(np.isin(row, codes), np.nan, row) if codes else row
        for name, row in zip(columns, table, strict=True)
    }
    strays = [name for name, row in scores.items() if ((row < 0) | (row > 1)).any()]
    if strays and len(strays) <= len(scores) / 2:
        name = strays[0]
        row = int(((scores[name] < 0) | (scores[name] > 1)).argmax())
        code = [{"no_score": "-1"}] if scores[name][row] == -1 else []
        raise UnclearTableError(
            f"{sheet.place(row, name)}: {scores[name][row]:g} is outside 0 to 1, where the other "
            "columns lie. Correct it, or name it with --no-score if it marks a failed grade. If "
            f"this column is not a judge, name its part (--example, --subset) or pass --ignore "
            f"{name!r}. If the scales really do differ, use a long table.",
            sheet.columns,
            [*code, {"ignore": name}],
        )
    peaks = {name: np.nanmax(np.abs(row), initial=0) for name, row in scores.items()}
    plainest = min(peaks, key=peaks.__getitem__)
    has_few_values = len(pd.unique(scores[plainest])) <= table.shape[1] / 2
    typical = max(np.quantile([*peaks.values()], 0.5, method="lower"), 1)
    for name in strays:
        if cause := _sign_of_ids(scores[name], has_few_values and peaks[name] > 10 * typical):
            raise UnclearTableError(
                f"{sheet.source}: column {name!r} {cause}, so it is hardly a judge. "
                f"Pass --example {name!r} or --ignore {name!r}.",
                sheet.columns,
                [{"ignore": name}],
            )
    if constant := [name for name in strays if np.ptp(scores[name]) == 0 and len(scores) > 1]:
        guesses.append(
            f"Ranked as systems, though they hold one value throughout: {listing(constant)}. "
            "Leave out a column that is no system with --ignore."
        )
    if typical > 1 and 0 < len(far := _on_another_scale(scores)) < len(scores) / 2:
        guesses.append(
            f"Ranked as systems, though on a very different scale from the rest: {listing(far)}. "
            "Leave out a column that is no system with --ignore."
        )
    odd = [name for name, row in scores.items() if not is_verdict(row).all()]
    if len(odd) == 1 < len(scores) - 1 and len(pd.unique(scores[odd[0]])) > table.shape[1] / 2:
        guesses.append(
            f"{odd[0]!r} was ranked as a system, though the others hold verdicts and it does not. "
            "If it is a cost or a metric, leave it out with --ignore."
        )


def _on_another_scale(scores: dict[str, Floats]) -> list[str]:
    """By their medians, since one extreme cost says nothing of a column's scale."""
    sizes = {name: np.abs(row[np.abs(row) > 0]) for name, row in scores.items()}
    usual = {name: np.median(each) for name, each in sizes.items() if len(each)}
    typical = np.quantile([*usual.values()], 0.5, method="lower")
    return [name for name, size in usual.items() if not 0.1 < size / typical < 10]


def _sign_of_ids(values: Floats, is_far_out: bool) -> str | None:
    if len(values) < 8 or not np.all(values % 1 == 0):
        return None
    steps = np.diff(np.sort(values))
    if np.all(steps == 1):
        return "counts the rows"
    return "holds a different large number on each row" if is_far_out and steps.all() else None


def _numbers(sheet: Sheet, column: str) -> Floats:
    values = parse_labels(Labels.of(sheet.columns[column].iloc[:5000]))
    return values[np.isfinite(values)]
