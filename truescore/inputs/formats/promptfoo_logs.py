"""promptfoo's JSON output, in its layouts with and without a results table."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from truescore.inputs import files
from truescore.inputs.formats.protocol import File, Format
from truescore.inputs.formats.runs import Run, Scores
from truescore.inputs.long_table import ONLY_SUBSET
from truescore.inputs.options import Reading

_PROVIDER_ERROR = 2  # promptfoo's ResultFailureReason.ERROR


def recognises(file: File) -> bool:
    summary = _summary(file.fields)
    return isinstance(summary, dict) and {"version", "results", "stats"} <= summary.keys()


def read(outputs: Iterable[File], options: Reading) -> Iterator[Run]:
    for file in outputs:
        yield from extract(file.path, file.fields)


def extract(path: Path, document: Any) -> list[Run]:
    with files.expecting(path, "promptfoo output"):
        summary = _summary(document)
        columns = summary.get("prompts") or summary["table"]["head"]["prompts"]
        metrics: list[dict[str, Scores]] = [defaultdict(list) for _ in columns]
        tries: Counter[tuple[int, str]] = Counter()
        errors: Counter[int] = Counter()
        for column, test, result in _results(summary):
            example = _identity(test)
            tries[column, example] += 1
            failed_to_run = _failed_to_run(result)
            errors[column] += failed_to_run
            passed = result.get("success", result.get("pass"))
            values = {**(result.get("namedScores") or {}), "pass": passed, "score": result["score"]}
            for name, value in values.items():
                score = math.nan if failed_to_run or value is None else float(value)
                metrics[column][name].append((example, str(tries[column, example]), score))

        return [
            Run(
                harness="promptfoo",
                path=path,
                system=system,
                task=ONLY_SUBSET,
                started=summary.get("timestamp", ""),
                metrics=dict(metrics[at]),
                reported=_pass_rate(columns[at]) if not errors[at] else {},
                default_metric="pass",
                remarks=dict.fromkeys(
                    metrics[at] if errors[at] else (),
                    f"{errors[at]:,} tests of {system} ended in an error before they were graded, "
                    "and are read as missing. promptfoo's own pass rate counts them as failures, "
                    "as --missing zero does.",
                ),
            )
            for at, system in enumerate(_system_names(columns))
        ]


def _summary(document: Any) -> Any:
    nested = isinstance(document, dict) and isinstance(document.get("results"), dict)
    return document["results"] if nested else document


def _results(summary: Any) -> Iterator[tuple[int, Any, Any]]:
    """Each result, with its column and its test case."""
    if "table" in summary:
        for row in summary["table"]["body"]:
            for column, result in enumerate(row["outputs"]):
                if result:
                    yield column, row["test"], result
    else:
        for result in sorted(summary["results"], key=lambda result: result["testIdx"]):
            yield result["promptIdx"], result["testCase"], result


def _identity(test: Any) -> str:
    """Tests are matched by content, so that files and repeats line up."""
    variables = {k: v for k, v in (test.get("vars") or {}).items() if not k.startswith("__")}
    content = json.dumps(
        [test.get("description"), variables, test.get("assert") or []], sort_keys=True
    )
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def _failed_to_run(result: Any) -> bool:
    """`error` will not do, because a failed assertion sets it too."""
    if "failureReason" in result:
        return bool(result["failureReason"] == _PROVIDER_ERROR)
    return not result.get("success", result.get("pass")) and not result.get("gradingResult")


def _system_names(columns: list[Any]) -> list[str]:
    labels = [
        " ".join(str(c.get("label") or c.get("display") or c["raw"]).split()) for c in columns
    ]
    names = [
        f"{column['provider']} · {label if len(label) <= 60 else label[:59] + '…'}"
        for column, label in zip(columns, labels, strict=True)
    ]
    return [
        name if names.count(name) == 1 else f"{name} ({names[: at + 1].count(name)})"
        for at, name in enumerate(names)
    ]


def _pass_rate(column: Any) -> dict[str, float]:
    counts = column.get("metrics") or {}
    passed, failed = counts.get("testPassCount", 0), counts.get("testFailCount", 0)
    return {"pass": passed / (passed + failed)} if passed + failed else {}


FORMAT = Format("promptfoo logs", recognises, read)
