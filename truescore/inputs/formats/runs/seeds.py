"""Logs that differ only in their seeds are runs of one system; on request, so are any reruns."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from truescore.inputs.formats.runs import Run, fingerprint
from truescore.inputs.formats.runs.publishable import differing

_SEED = re.compile(r"(^|[\W_])(seed|SEED)$|[a-z]Seed$")


def with_seeds_apart(runs: Sequence[Run]) -> list[Run]:
    """Move the seeds by which a system's logs of one task differ out of its settings."""
    rivals = defaultdict(list)
    for run in runs:
        rivals[run.system, run.task].append(_seeds(run))
    keys: dict[str, set[str]] = defaultdict(set)
    for (system, _), seeds in rivals.items():
        keys[system] |= differing(seeds)

    def apart(run: Run) -> Run:
        own = keys[run.system]
        seeds = {key: value for key, value in _seeds(run).items() if key in own}
        return replace(
            run,
            seed=fingerprint(seeds) if seeds else "",
            system_options={k: v for k, v in run.system_options.items() if k not in own},
            task_options={k: v for k, v in run.task_options.items() if k not in own},
        )

    return [apart(run) for run in runs]


def with_reruns_apart(runs: Sequence[Run]) -> list[Run]:
    """Each finished log is a run, the latest first. A shard joins the first run that lacks it."""
    held: dict[tuple[str, str, str], list[set[str]]] = defaultdict(list)
    apart, seen = [], set()
    for run in sorted(runs, key=lambda run: (run.started, str(run.path)), reverse=True):
        key, number = (run.system, run.task, run.seed), 0
        if (identity := (key, run.started, fingerprint(run.metrics))) in seen:
            continue  # a copy
        seen.add(identity)
        if run.finished:  # any other is left for `latest` to set aside
            others = held[key]
            while number < len(others) and others[number] & run.examples:
                number += 1
            if number == len(others):
                others.append(set())
            others[number] |= run.examples
        apart.append(replace(run, seed=f"{run.seed} {number}"))
    return apart


def _seeds(run: Run) -> Mapping[str, object]:
    settings = {**run.system_options, **run.task_options}
    return {key: value for key, value in settings.items() if _SEED.search(key)} | dict(run.seeds)
