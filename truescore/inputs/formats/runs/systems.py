"""What is one system: keep runs apart by their settings, join shards, and drop stale runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import TypeVar

from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice, Topic
from truescore.core.privacy import public_name, public_names
from truescore.inputs.formats.runs import Group, Run, fingerprint
from truescore.inputs.formats.runs.checks import first_few
from truescore.inputs.formats.runs.publishable import (
    differing,
    flattened,
    public_keys,
    setting_labels,
)
from truescore.inputs.sources import judge_names

Item = TypeVar("Item")
_MOST_COMBINATIONS = 16
_NAMED_BY_FILES = Notice(
    "Runs of one name on the same examples were read as separate systems, named by their files.",
    Topic.GUESS,
)


def publishable(run: Run) -> Run:
    """With names that may be published. What is cut from them still tells runs apart."""
    system, task = public_name(run.system), public_name(run.task)
    path = {"path": [run.system]} if system != run.system else {}  # a list is never shown
    return replace(
        run,
        system=system,
        task=task,
        groups={metric: _public_group(group) for metric, group in run.groups.items()},
        system_options=flattened(run.system_options) | path,
        task_options=flattened(run.task_options),
    )


def _public_group(group: Group) -> Group:
    names = public_names(group.weights)
    return Group(
        public_name(group.name),
        group.total,
        {names[subset]: weight for subset, weight in group.weights.items()},
        {example: names[subset] for example, subset in group.of.items()},
    )


def named_by_settings(runs: Sequence[Run], notes: list[Notice]) -> list[Run]:
    """Where one model ran one task under different settings, put those settings in the names."""
    named: list[Run] = []
    for own in _grouped(sorted(runs, key=_age), lambda run: run.system):
        settings = [run.system_options for run in own]
        keys = differing(settings) & {"path"}
        for rivals in _grouped(own, lambda run: run.task):
            keys |= differing([run.system_options for run in rivals])
        variants: list[Run] = []
        labelled = zip(own, setting_labels(settings, keys), strict=True)
        for pairs in _grouped(labelled, lambda pair: pair[1]):
            variants += _by_task_settings([run for run, _ in pairs], pairs[0][1], notes)
        if len(firsts := _grouped(variants, lambda run: run.system)) > 1:
            # A number says nothing by itself, so point to a log.
            names = [
                run.system + (f" in {run.file_name}" if " #" in run.system else "")
                for run, *_ in firsts
            ]
            more = f"; and {len(names) - 8} more" if len(names) > 8 else ""
            text = (
                f"The logs of {own[0].system} differ in their settings, and were read as "
                f"{len(names)} systems: {'; '.join(names[:8])}{more}."
            )
            notes.append(Notice(text, Topic.GUESS))
        named += variants
    return named


def _by_task_settings(runs: list[Run], label: str, notes: list[Notice]) -> list[Run]:
    """Shots and prompts belong to a task, so only a task that was run in several ways divides."""
    # Tasks that were run in the same ways share one choice among them.
    choices: dict[frozenset[str], dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for rivals in _grouped(runs, lambda run: run.task):
        settings = [run.task_options for run in rivals]
        ways = setting_labels(settings, _differing_on_one_example(rivals))
        for run, way in zip(rivals, ways, strict=True):
            choices[frozenset(ways)][way].append(run)
    model = runs[0].system
    if math.prod(map(len, choices)) > _MOST_COMBINATIONS and len(choices) > 1:
        tasks = {r.task for c in choices.values() if len(c) > 1 for rs in c.values() for r in rs}
        raise InputError(
            f"{runs[0].path}: {model} ran {listing(sorted(tasks))} each in several ways, and it "
            "is unclear which runs make one system. Name only the logs to compare."
        )
    if len(choices) > 1:
        text = (
            f"{model} ran some tasks in ways that it did not run others. Each choice among them is "
            "a system, and those systems share the runs of the other tasks."
        )
        notes.append(Notice(text, Topic.GUESS))

    result = []
    for choice in product(*(ways.items() for ways in choices.values())):
        parts = [label]
        for way, chosen in choice:
            tasks = {run.task for run in chosen}
            which = min(tasks) + (f" and {len(tasks) - 1} more" if len(tasks) > 1 else "")
            parts.append(f"{which}: {way}" if way and len(choices) > 1 else way)
        name = f"{model} ({', '.join(filter(None, parts))})" if any(parts) else model
        result += [replace(run, system=name) for _, chosen in choice for run in chosen]
    return result


def _differing_on_one_example(runs: list[Run]) -> set[str]:
    """A setting that differs only between runs of other examples says which shard each is."""
    keys: set[str] = set()
    for one, other in combinations(runs, 2):
        if one.task_options != other.task_options and not one.examples.isdisjoint(other.examples):
            keys |= differing([one.task_options, other.task_options])
    return keys


def latest(runs: Sequence[Run], notes: list[Notice]) -> list[Run]:
    """Each system's latest finished run of a task, with any that hold only other examples."""
    used: list[Run] = []
    choices: list[Notice] = []
    for rivals in _grouped(runs, lambda run: (run.system, run.task, run.seed)):
        kept: list[Run] = []
        stale: list[Run] = []
        for run in sorted(rivals, key=lambda run: (run.finished, _age(run)), reverse=True):
            (stale if any(run.examples & each.examples for each in kept) else kept).append(run)
        choices += _choice_notices(kept, stale)
        used += kept
    notes += first_few(choices, "which logs were used")
    return sorted(used, key=lambda run: (run.system, run.task, _age(run)))


def unequal_conditions(runs: Sequence[Run]) -> list[Notice]:
    """Differences in settings that the names do not show."""
    notes = []
    tasks: dict[str, list[str]] = defaultdict(list)
    for rivals in _grouped(runs, lambda run: run.task):
        keys = differing([run.task_options for run in rivals])
        if keys and len({run.system.split(" (")[0] for run in rivals}) > 1:
            tasks[public_keys(keys)].append(rivals[0].task)
    for what, names in tasks.items():
        text = f"The systems did not run {listing(names)} alike: their logs differ in {what}."
        notes.append(Notice(text, Topic.WARNING))
    for own in _grouped(runs, lambda run: run.system):
        if keys := differing([run.system_options for run in own]):
            what = public_keys(keys)
            text = f"{own[0].system} is read as one system, though its tasks differ in {what}."
            notes.append(Notice(text))
    return notes


def _choice_notices(kept: list[Run], stale: list[Run]) -> Iterable[Notice]:
    system, task = kept[0].system, kept[0].task
    examples = frozenset().union(*(run.examples for run in kept))
    if len(kept) > 1:
        yield Notice(
            f"{len(kept)} logs of {system} on {task} hold different examples, and were joined as "
            f"one run of {len(examples):,}.",
            Topic.GUESS,
        )
    if stale:
        text = (
            f"{system} has {len(kept) + len(stale)} runs of {task}; the latest"
            f"{' finished one' if kept[0].finished else ''}, {kept[0].file_name}, is used."
        )
        questions = {content for run in kept for content in run.contents.values()}
        lost = max(
            max(len(run.examples - examples), len(set(run.contents.values()) - questions))
            for run in stale
        )
        if lost:
            text += f" A run that is left out holds {lost:,} examples that it lacks."
        elif any(run.finished and run.metrics != kept[0].metrics for run in stale):
            text += " To use every finished run, pass --run log."
        yield Notice(text, Topic.GUESS, quoted=str(kept[0].path))
    if not all(run.finished for run in kept):
        text = f"The run of {system} on {task} did not finish; its scores so far are used."
        yield Notice(text, Topic.WARNING)


def _age(run: Run) -> tuple[str, str]:
    return run.started, str(run.path)


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def named_by_files(runs: Iterable[Run]) -> list[Run]:
    """Runs that share a name, settings and examples are named by their files, and all kept.

    These tools do not record what changed between two runs, so neither can stand for the other.
    Runs with no example in common are shards, and keep their one name, as copies of a run do.
    """
    rivals = defaultdict(list)
    for run in runs:
        rivals[run.system, run.task, fingerprint(dict(run.system_options))].append(run)
    named = []
    for group in rivals.values():
        seen = Counter(example for run in group for example in run.examples)
        if max(seen.values(), default=1) == 1 or _are_copies(group):
            named += group
            continue
        for run, path in zip(group, judge_names([r.path for r in group]).values(), strict=True):
            name = path if run.system in path else f"{run.system} ({path})"
            notes = [*run.notes, _NAMED_BY_FILES]
            named.append(replace(run, system=name, system_from="a file", notes=notes))
    return named


def _are_copies(runs: list[Run]) -> bool:
    return len({fingerprint(run.metrics) for run in runs}) == 1
