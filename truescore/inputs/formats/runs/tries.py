"""Make a `Run` from a tool's tries, so that a format need only say where things are."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from truescore.core.notices import Notice, Topic
from truescore.core.privacy import public_name
from truescore.inputs import files
from truescore.inputs.contents import Text, metadata_of
from truescore.inputs.formats.runs import RIGHT_ANSWER, Failure, Run, Scores, fingerprint
from truescore.inputs.formats.runs.related import shared_fields
from truescore.inputs.options import Reading

# The parts of a result's path that say nothing of the model.
_NOT_THE_MODEL = re.compile(
    r"(^|[._-]+)(eval_results|jsonl_results|samples|sanitized|humaneval|mbpp)(\+|[_-]?plus)?"
    r"(?=$|[._-])",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Try:
    """One try at an example, with each part as logged. What is no number is passed over."""

    example: object
    values: Mapping[str, object]  # by metric
    text: Text = field(default_factory=Text)  # a target that differs between runs is warned of
    measures: Mapping[str, object] = field(default_factory=dict)  # cost, tokens, latency
    metadata: object = None  # a record of the example's own fields
    question: object = None  # what no prompt or setting changes; runs must agree on it
    details: Mapping[str, object] = field(default_factory=dict)  # as in `Run`
    error: object = None  # its type. Only a single word is ever shown.
    left_out: bool = False  # of the tool's own total


def run_of(about: Run, tries: Iterable[Try], options: Reading, planned: int | None = None) -> Run:
    """`about`, with its tries. Those at one example are its repeats, numbered as they come.

    With fewer tries than were `planned`, the run is unfinished, and its totals are not checked.
    """
    seen: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    values: dict[tuple[str, str], dict[str, float]] = {}
    measures: dict[str, Scores] = defaultdict(list)
    details: dict[str, dict[str, str]] = defaultdict(dict)
    failures, texts, metadata, shared, contents = [], {}, {}, {}, {}
    for each in tries:
        if each.example is None:
            raise ValueError("a record has no id")
        example = str(each.example)
        seen[example] += 1
        key = example, str(seen[example])
        values[key] = _numbers(each.values)
        for name, value in _numbers(each.measures).items():
            measures[name].append((*key, value))
        if each.left_out:
            failures.append(Failure(*key, f"{about.harness} leaves out {_kind(each.error)}"))
        elif each.error:
            errors[_kind(each.error)] += 1
        if options.keeps_text:
            texts[key] = each.text
        if seen[example] > 1:
            continue
        if each.metadata:
            metadata[example] = metadata_of(each.metadata)
            shared[example] = shared_fields(each.metadata)
        if each.question is not None:
            contents[example] = fingerprint(each.question)
        for part, detail in {RIGHT_ANSWER: each.text.target, **each.details}.items():
            if detail not in (None, "", []):
                details[part][example] = fingerprint(detail)

    names = dict.fromkeys(name for own in values.values() for name in own)
    run = replace(
        about,
        metrics={n: [(*key, own.get(n, math.nan)) for key, own in values.items()] for n in names},
        default_metric=about.default_metric if about.default_metric in names else None,
        reported=_numbers(about.reported),
        failures=failures,
        errors=errors,
        measures={name: rows for name, rows in measures.items() if any(row[2] for row in rows)},
        texts=texts,
        metadata=metadata,
        shared=shared,
        contents=contents,
        answers=details.get(RIGHT_ANSWER, {}),
        details=dict(details),
    )
    return cut_short(run, len(values), planned)


def cut_short(run: Run, held: int, planned: int | None) -> Run:
    """The run, marked as unfinished if its log holds fewer tries than were planned."""
    if not planned or held >= planned:
        return run
    text = (
        f"The {run.harness} log of {public_name(run.system)} holds {held:,} of the {planned:,} "
        "tries that were to be run."
    )
    notes = [*run.notes, Notice(text, Topic.WARNING)]
    share = held / planned
    return replace(run, finished=False, share_of_tries=share, reported={}, groups={}, notes=notes)


def _numbers(record: Mapping[str, object]) -> dict[str, float]:
    return {name: float(value) for name, value in record.items() if isinstance(value, int | float)}


def _kind(error: object) -> str:
    is_type = isinstance(error, str) and re.fullmatch(r"[A-Za-z_]{1,40}", error)
    return f"errors of type {error}" if is_type and public_name(str(error)) == error else "errors"


def dig(record: Any, path: str) -> Any:
    """The value at a dotted path, or None where a part is absent or null."""
    for key in path.split("."):
        record = record.get(key) if isinstance(record, dict) else None
    return record


def total(*parts: Any) -> float | None:
    """The sum of the numbers in these, however deep in lists; None if there is none."""
    found = [total(*part) if isinstance(part, list) else part for part in parts]
    numbers = [number for number in found if isinstance(number, int | float)]
    return sum(numbers) if numbers else None


def seconds(start: str | None, end: str | None) -> float | None:
    """The time between two ISO timestamps."""
    try:
        first, last = (datetime.fromisoformat(str(t).replace("Z", "+00:00")) for t in (start, end))
        return (last - first).total_seconds()
    except (TypeError, ValueError):
        return None


def existing(path: Path) -> Path | None:
    """A file that a tool writes beside another, or its gzipped copy."""
    return next((each for each in (path, Path(f"{path}.gz")) if each.is_file()), None)


def companion(path: Path) -> Any:
    """The content of such a JSON file; empty if there is none."""
    return files.load_json(found) if (found := existing(path)) else {}


def model_in_path(path: Path) -> str:
    """For a file that names no model: the nearest part of its path that could be one."""
    parts = reversed(files.without_ending(path.absolute()).parts)
    return next(name for part in parts if (name := _NOT_THE_MODEL.sub("", part).strip("._-")))
