"""Ragas's results, saved from `result.to_pandas()`: one system a file, and one column a metric."""

import math
import re
from collections.abc import Collection
from contextlib import suppress

import pandas as pd

from truescore.core.errors import InputError
from truescore.inputs import files
from truescore.inputs.formats.as_table import table_format
from truescore.inputs.formats.protocol import File
from truescore.inputs.formats.runs import Failure, Run, Scores, fingerprint
from truescore.inputs.formats.telling_apart import numbered
from truescore.inputs.options import Reading
from truescore.inputs.tables import roles
from truescore.inputs.tables.load import load_sheet
from truescore.inputs.tables.scores import read_scores
from truescore.inputs.tables.sheet import Sheet, clean, simplified

_DEFAULT = "faithfulness"
_BUILT_IN = re.compile(
    r"faithfulness\w*|answer_(relevancy|correctness|similarity|accuracy)|nv_\w+|semantic_similarity"
    r"|\w*context_(precision|recall|entity_recall|relevanc[ey]|utilization)\w*|\w+\(mode=\w+\)"
    r"|factual_correctness|noise_sensitivity\w*|non_llm_\w+|(bleu|rouge|chrf|summary)_score"
    r"|string_present|tool_call_accuracy|agent_goal_accuracy|topic_adherence"
)
# The fields of a sample, with the names that they had before version 0.2.
_QUESTION = ("user_input", "question")
_REFERENCE = ("reference", "ground_truth", "reference_contexts")
_SAMPLE = {
    *_QUESTION,
    *_REFERENCE,
    *("response", "answer", "retrieved_contexts", "contexts", "multi_responses", "rubrics"),
    *("retrieved_context_ids", "reference_context_ids", "reference_tool_calls", "reference_topics"),
    *("persona_name", "query_style", "query_length", "ground_truths"),
}


def recognises(file: File) -> bool:
    header = _header(file)
    # With a column for the system or the score, someone has made a table of their own.
    own = {name for role in ("judge", "score") for tier in roles.NAMES[role] for name in tier}
    if own & {simplified(name) for name in header}:
        return False
    asks = "user_input" in header or {"question", "answer", "contexts"} <= set(header)
    whole_sample = {"user_input", "retrieved_contexts", "response"} <= set(header)
    return whole_sample or (asks and any(_BUILT_IN.fullmatch(name) for name in header))


def _header(file: File) -> Collection[str]:
    if file.ending in (".parquet", ".pq"):
        import pyarrow.parquet as pq

        with files.expecting(file.path, "Parquet file"):
            content = files.unpacked(file.path) if file.path.suffix == ".gz" else file.path
            return list(pq.read_schema(content).names)
    if file.ending == ".xlsx":
        # What is wrong with a damaged workbook is for the reader of tables to say.
        with suppress(InputError), files.expecting(file.path, "workbook"):
            return list(map(str, pd.read_excel(files.unpacked(file.path), nrows=0).columns))
    if file.ending in files.TEXT_TABLES:
        with files.open_bytes(file.path) as stream:
            line = stream.readline(2**16).decode("utf-8-sig", "replace")
        return [name.strip('" \r\n') for name in re.split(r"[,;\t]", line)]
    return file.first_record or file.fields


def read(claimed: list[File], options: Reading) -> list[Run]:
    return [_run(file, options) for file in claimed]


def _run(file: File, options: Reading) -> Run:
    sheet = load_sheet(file.path, roles.expected_table(options))
    asked = [sheet.columns[name] for name in (*_QUESTION, *_REFERENCE) if name in sheet.columns]
    rows = zip(*(map(clean, column) for column in asked[:2]), strict=True)
    examples, clusters = numbered([fingerprint(*row) for row in rows])
    metrics: dict[str, Scores] = {
        name: [(example, "", value) for example, value in zip(examples, values, strict=True)]
        for name in sheet.columns
        if name not in options.ignore and (values := _metric(sheet, name, options.score))
    }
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
        clusters=dict.fromkeys(metrics, clusters) if clusters else {},
        remarks={
            name: f"A low {name} is the better one, so ranking it needs --lower-is-better."
            for name in metrics
            if name.startswith("noise_sensitivity")
        },
        system_from="a file",
        example_from="a question",
        noun="system",
    )


def _metric(sheet: Sheet, name: str, wanted: str | None) -> list[float]:
    """A column's scores, or nothing if it is no metric. A user's own metric may have any name."""
    if not name or name.split(".")[0] in _SAMPLE:
        return []
    try:
        return list(read_scores(sheet, name).tolist())
    except InputError:
        if name == (wanted or _DEFAULT):
            raise
        return []


FORMAT = table_format("Ragas results", recognises, read)
