"""Ragas's results, saved from `result.to_pandas()`: one system a file, and one column a metric."""

import ast
import json
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from truescore.core.errors import InputError
from truescore.core.notices import Notice, Topic
from truescore.inputs import roles, schema
from truescore.inputs.contents import metadata_of
from truescore.inputs.formats.plain_tables import table_format
from truescore.inputs.formats.protocol import File, Part, PlainTable
from truescore.inputs.formats.runs import Failure, Run, Scores, fingerprint
from truescore.inputs.formats.runs.checks import missing_scores
from truescore.inputs.formats.runs.questions import numbered_ids
from truescore.inputs.options import Reading
from truescore.inputs.score_tables import layouts
from truescore.inputs.score_tables.planning import assign_roles, expected_table
from truescore.inputs.score_tables.texts import texts_in
from truescore.inputs.tables.load import load_sheet
from truescore.inputs.tables.sheet import Sheet, clean

_DEFAULT = "faithfulness"
_BUILT_IN = re.compile(
    r"faithfulness\w*|answer_(relevancy|correctness|similarity|accuracy)|nv_\w+|semantic_similarity"
    r"|\w*context_(precision|recall|entity_recall|relevanc[ey]|utilization)\w*|\w+\(mode=\w+\)"
    r"|factual_correctness|noise_sensitivity\w*|non_llm_\w+|(bleu|rouge|chrf|summary)_score"
    r"|string_present|tool_call_(accuracy|f1)|agent_goal_accuracy|topic_adherence"
    r"|response_groundedness|\w*rubrics_score\w*|\w+_specific_rubrics|data_compare_score"
)
# The fields of a sample, with the names that they had before version 0.2.
_QUESTION = ("user_input", "question")
_REFERENCE = ("reference", "ground_truth", "reference_contexts")
_DESCRIBE = {"persona_name", "query_style", "query_length"}
_SAMPLE = {
    *_QUESTION,
    *_REFERENCE,
    *("response", "answer", "retrieved_contexts", "contexts", "multi_responses", "rubrics"),
    *("retrieved_context_ids", "reference_context_ids", "reference_tool_calls", "reference_topics"),
    *(*_DESCRIBE, "ground_truths"),
}


def recognises(file: File) -> bool:
    header = file.columns()
    # With a column for the system or the score, someone has made a table of their own.
    others = set(header) - ({"exact_match"} if "user_input" in header else set())
    if schema.matching(roles.JUDGE, others) or schema.matching(roles.SCORE, others):
        return False
    asks = "user_input" in header or {"question", "answer", "contexts"} <= set(header)
    whole_sample = {"user_input", "retrieved_contexts", "response"} <= set(header)
    whole_sample |= {"user_input", "response", "reference", "exact_match"} <= set(header)
    return whole_sample or (asks and any(_BUILT_IN.fullmatch(name) for name in header))


def read(claimed: list[File], options: Reading) -> Sequence[Part]:
    sheets = [load_sheet(file.path, expected_table(options)) for file in claimed]
    runs = [_run(file, sheet, options) for file, sheet in zip(claimed, sheets, strict=True)]
    is_directed = any(options.score in run.lower_is_better for run in runs)
    if not options.score or is_directed or claimed[0].in_parts or not _ids_suffice(sheets, options):
        return runs
    # With its score named, such a file is a plain table, and has that table's ids and digest.
    scored = [(run, options.score) for run in runs if options.score in run.metrics]
    notes = list(missing_scores(scored))
    return [
        PlainTable(file.path, file.name, file.named, None, FORMAT.name, notes) for file in claimed
    ]


def _asked(sheet: Sheet) -> list[str]:
    return [name for name in (*_QUESTION, *_REFERENCE) if name in sheet.columns][:2]


def _questions(sheet: Sheet) -> list[tuple[str, ...]]:
    if not (asked := _asked(sheet)):
        return []
    openings = (clean(_opening(cell)) for cell in sheet.columns[asked[0]])
    references = _rows(sheet, asked[1:]) or [()] * len(sheet.numbers)
    return [(opening, *rest) for opening, rest in zip(openings, references, strict=True)]


def _opening(cell: Any) -> Any:
    """A conversation holds the agent's replies, so it is known by the user's first message."""
    turns = cell
    if isinstance(cell, str) and cell.startswith("[{"):
        for parse in (json.loads, ast.literal_eval):  # a CSV file has it as Python prints it
            with suppress(ValueError, SyntaxError, RecursionError):
                turns = parse(cell)
    said = turns if isinstance(turns, list | np.ndarray) else []
    return next(
        (t["content"] for t in said if isinstance(t, dict) and t.get("type") == "human"), cell
    )


def _rows(sheet: Sheet, columns: Iterable[str | None]) -> list[tuple[str, ...]]:
    cells = (map(clean, sheet.columns[name]) for name in columns if name is not None)
    return list(zip(*cells, strict=True))


def _ids_suffice(sheets: list[Sheet], options: Reading) -> bool:
    """Whether the tables' own ids, or the rows of a lone table, each stand for one question."""
    pairs: set[tuple[object, object]] = set()
    for sheet in sheets:
        questions = _questions(sheet)
        try:
            found = assign_roles(sheet, options)
        except InputError:
            return False
        if "example" not in found:
            return len(sheets) == 1 and len(set(questions)) == len(questions)
        key = [found.get("subset"), found["example"]]
        if len(set(_rows(sheet, [*key, found.get("repeat")]))) < len(questions):
            return False
        pairs.update(zip(_rows(sheet, key), questions, strict=True))
    return all(len(set(side)) == len(pairs) for side in zip(*pairs, strict=True))


def _run(file: File, sheet: Sheet, options: Reading) -> Run:
    examples, clusters = numbered_ids([fingerprint(*row) for row in _questions(sheet)])
    free = sheet.columns.keys() - set(options.ignore)
    subset = schema.matching_leaves(roles.SUBSET, free)[:1]
    pooled = layouts.pooled_guess(sheet, layouts.system_columns(free), _asked(sheet))
    metrics: dict[str, Scores] = {
        name: [(example, "", value) for example, value in zip(examples, values, strict=True)]
        for name in sheet.columns
        if name not in options.ignore and (values := _metric(sheet, name, options.score))
    }
    about = sorted(free - metrics.keys() - (_SAMPLE - _DESCRIBE))
    texts = texts_in({n: sheet.columns[n].tolist() for n in sorted(free) if options.keeps_text})
    return Run(
        harness="Ragas",
        path=file.path,
        system=file.name,
        metrics=metrics,
        default_metric=_DEFAULT if _DEFAULT in metrics else None,
        failures=[
            Failure(example, "", "Ragas's grader gave no score", name)
            for name, scores in metrics.items()
            for example, _, value in scores
            if math.isnan(value)
        ],
        subsets={
            example: name
            for example, (name,) in zip(examples, _rows(sheet, subset), strict=False)
            if name
        },
        metadata={
            example: metadata_of(dict(zip(about, row, strict=True)))
            for example, row in zip(examples, _rows(sheet, about), strict=False)
        },
        texts={(example, ""): text for example, text in zip(examples, texts, strict=False)},
        notes=[Notice(text, Topic.GUESS) for text in pooled],
        clusters=dict.fromkeys(metrics, clusters) if clusters else {},
        lower_is_better={name: True for name in metrics if name.startswith("noise_sensitivity")},
        system_from="a file",
        example_from="a question",
        noun="system",
    )


def _metric(sheet: Sheet, name: str, wanted: str | None) -> list[float]:
    """A column's scores, or nothing if it is no metric. A user's own metric may have any name."""
    if not name or name.split(".")[0] in _SAMPLE:
        return []
    try:
        return list(schema.read_numbers(sheet, roles.SCORE, name).tolist())
    except InputError:
        if name == (wanted or _DEFAULT):
            raise
        return []


FORMAT = table_format("Ragas results", recognises, read)
