"""lm-evaluation-harness: `samples_TASK_TIME.jsonl`, with `results_TIME.json` beside it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from truescore.core.errors import InputError
from truescore.inputs import files
from truescore.inputs.formats.protocol import File, Format
from truescore.inputs.formats.runs import Run, Scores
from truescore.inputs.options import Reading

_TIME = r"\d{4}-\d\d-\d\dT[\d.:-]+"
_SAMPLES = re.compile(rf"samples_(.+?)(?:_({_TIME}))?")
_NOT_METRICS = frozenset({"doc_id", "target"})


def recognises(file: File) -> bool:
    is_summary = {"configs", "results"} <= file.fields.keys()
    return is_summary or (file.path.name.startswith("samples_") and "doc_id" in file.first_record)


def read(logs: Iterable[File], options: Reading) -> list[Run]:
    samples: list[Path] = []
    for file in logs:
        samples += samples_beside(file.path) if file.fields else [file.path]
    if not samples:
        raise InputError(
            f"{file.path}: this is lm-evaluation-harness's summary, and no samples_*.jsonl is "
            "beside it. Run the harness again with --log_samples."
        )
    return [run for path in sorted(set(samples)) for run in read_samples(path)]


def samples_beside(summary: Path) -> list[Path]:
    time = re.search(_TIME, files.without_ending(summary).name)
    return sorted(summary.parent.glob(f"samples_*{time[0] if time else ''}.jsonl*"))


def read_samples(path: Path) -> list[Run]:
    with files.expecting(path, "lm-evaluation-harness log"):
        name = _SAMPLES.fullmatch(files.without_ending(path).name)
        task, time = name.groups("") if name else ("", "")
        summary = _summary(path, time)
        config = summary.get("configs", {}).get(task, {})
        # A corpus-level metric, such as BLEU or perplexity, is no mean of its samples.
        not_means = {
            str(entry.get("metric"))
            for entry in config.get("metric_list") or []
            if entry.get("aggregation", "mean") not in ("mean", "nanmean")
        } | {"perplexity"}

        metrics: dict[str, Scores] = defaultdict(list)
        contents = {}
        for _, sample in files.json_lines(path):
            example = str(sample["doc_id"])
            contents[example] = sample.get("doc_hash", "")
            for metric in sample.get("metrics") or sample.keys() - _NOT_METRICS:
                value = sample.get(metric)
                if metric not in not_means and isinstance(value, int | float | None):
                    score = math.nan if value is None else float(value)
                    metrics[f"{metric},{sample.get('filter', 'none')}"].append(
                        (example, "1", score)
                    )

        reported = summary["results"].get(task, {})
        higher = summary.get("higher_is_better", {}).get(task) or {}
        run = Run(
            harness="lm-evaluation-harness",
            path=path,
            system=summary.get("model_name") or summary["config"]["model"],
            task=task,
            started=time,
            metrics=dict(metrics),
            reported={m: reported[m] for m in metrics if isinstance(reported.get(m), int | float)},
            system_options=_model_options(summary) | {"shots": summary.get("n-shot", {}).get(task)},
            contents={example: content for example, content in contents.items() if content},
            expected_examples=summary.get("n-samples", {}).get(task, {}).get("effective"),
            remarks={
                metric: f"The harness marks {metric} as better when lower; see --lower-is-better."
                for metric in metrics
                if higher.get(metric.split(",")[0]) is False
            },
        )
        return [run]


def _summary(samples: Path, time: str) -> Any:
    found = sorted(
        samples.parent.glob(f"*{time}.json*") if time else samples.parent.glob("results*.json*")
    )
    found = [path for path in found if files.ending(path) == ".json"]
    if len(found) != 1:
        raise InputError(
            f"{samples}: the model's name is in results_{time}.json, which is not beside it. "
            "Keep the two files together."
        )
    return files.load_json(found[0])


def _model_options(summary: Any) -> dict[str, object]:
    options = summary.get("config", {}).get("model_args") or {}
    if isinstance(options, str):
        options = dict(part.split("=", 1) for part in options.split(",") if "=" in part)
    prompting = {
        "gen_kwargs": summary.get("config", {}).get("gen_kwargs"),
        "chat_template": (summary.get("chat_template_sha") or "")[:6],
        "system_instruction": (summary.get("system_instruction_sha") or "")[:6],
    }
    return dict(options) | {key: value for key, value in prompting.items() if value}


FORMAT = Format("lm-evaluation-harness logs", recognises, read)
