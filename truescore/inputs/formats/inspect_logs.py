"""Inspect's logs, as `.eval` archives or JSON."""

import hashlib
import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from truescore.inputs import files, limits
from truescore.inputs.formats.protocol import File, Format
from truescore.inputs.formats.runs import Run, Scores
from truescore.inputs.options import Reading

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile  # newer logs are compressed with zstd

# Inspect's own conversion: correct, partial, incorrect, no answer.
_VALUES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_WHAT = "Inspect log"


def recognises(file: File) -> bool:
    about = file.fields.get("eval")
    return file.ending == ".eval" or (isinstance(about, dict) and {"task", "model"} <= about.keys())


def read(logs: Iterable[File], options: Reading) -> Iterator[Run]:
    for file in logs:
        yield from extract(file.path, file.fields) if file.fields else read_archive(file.path)


def extract(path: Path, log: dict[str, Any]) -> list[Run]:
    with files.expecting(path, _WHAT):
        return [_run(path, log, log.get("samples") or [], log.get("reductions") or [])]


def read_archive(path: Path) -> list[Run]:
    content = files.unpacked(path)
    with files.expecting(path, _WHAT), zipfile.ZipFile(content) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()), str(path))
        names = sorted(set(archive.namelist()))
        # A run that was killed has a journal but no header.
        header = "header.json" if "header.json" in names else "_journal/start.json"
        samples = (json.loads(archive.read(name)) for name in names if name.startswith("samples/"))
        reductions = (
            json.loads(archive.read("reductions.json")) if "reductions.json" in names else []
        )
        return [_run(path, json.loads(archive.read(header)), samples, reductions)]


def _run(path: Path, log: Any, samples: Iterable[Any], reductions: list[Any]) -> Run:
    about = log["eval"]
    values: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    seen, contents = [], {}
    for sample in samples:
        key = str(sample["id"]), str(sample.get("epoch", 1))
        seen.append(key)
        contents[key[0]] = _fingerprint(sample)
        for scorer, score in (sample.get("scores") or {}).items():
            for name, value in _numbers(scorer, score.get("value")):
                values[name][key] = value
    metrics: dict[str, Scores] = {
        name: [(*key, found.get(key, math.nan)) for key in seen]
        for name, found in values.items()
        if not all(map(math.isnan, found.values()))
    }

    reducers = about.get("config", {}).get("epochs_reducer") or ["mean"]
    if reducers != ["mean"] and reductions:
        metrics = _reduced(metrics, reductions, reducers)
    return Run(
        harness="Inspect",
        path=path,
        system=about["model"],
        task=about["task"],
        started=datetime.fromisoformat(about["created"]).astimezone(UTC).isoformat(),
        metrics=metrics,
        reported=dict(_reported(log, reducers)),
        finished=log.get("status") == "success",
        system_options={
            **(about.get("model_args") or {}),
            **(about.get("model_generate_config") or {}),
            **((log.get("plan") or {}).get("config") or {}),
            **(about.get("solver_args") or {}),
            **({"solver": about["solver"]} if about.get("solver") else {}),
        },
        task_options=about.get("task_args") or {},
        contents=contents,
    )


def _fingerprint(sample: Any) -> str:
    """The question alone: targets move when choices are shuffled, and messages get fresh ids."""
    question = sample.get("input")
    if isinstance(question, list):
        question = [message.get("content") for message in question if message.get("role") == "user"]
        question = [part for part in question if isinstance(part, str)]
    return hashlib.sha256(json.dumps(question).encode()).hexdigest()


def _numbers(scorer: str, value: Any) -> Iterator[tuple[str, float]]:
    if isinstance(value, dict):
        yield from ((f"{scorer}/{key}", _number(part)) for key, part in value.items())
    else:
        yield scorer, _number(value)


def _number(value: Any) -> float:
    if isinstance(value, str) and (value in _VALUES or value.lower() in _VALUES):
        return _VALUES[value if value in _VALUES else value.lower()]
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def _label(name: str, reducer: str | None, reducers: list[str]) -> str:
    return f"{name},{reducer}" if len(reducers) > 1 else name


def _reduced(
    metrics: dict[str, Scores], reductions: list[Any], reducers: list[str]
) -> dict[str, Scores]:
    """Under a reducer such as max or pass_at, a sample's score is not the mean of its epochs."""
    reduced: dict[str, Scores] = defaultdict(list)
    for reduction in reductions:
        for sample in reduction["samples"]:
            for name, value in _numbers(reduction["scorer"], sample.get("value")):
                if name in metrics:
                    label = _label(name, reduction.get("reducer"), reducers)
                    reduced[label].append((str(sample["sample_id"]), "1", value))
    if "mean" in reducers:
        reduced |= {_label(name, "mean", reducers): scores for name, scores in metrics.items()}
    return dict(reduced)


def _reported(log: Any, reducers: list[str]) -> Iterator[tuple[str, float]]:
    for score in (log.get("results") or {}).get("scores") or []:
        name, scorer = score["name"], score.get("scorer", score["name"])
        name = name if name == scorer else f"{scorer}/{name}"
        for metric in ("accuracy", "mean"):
            value = (score.get("metrics", {}).get(metric) or {}).get("value")
            if isinstance(value, int | float):
                yield _label(name, score.get("reducer"), reducers), value


FORMAT = Format("Inspect logs", recognises, read)
