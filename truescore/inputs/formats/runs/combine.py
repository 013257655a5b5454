"""Make one long table from the runs of any harnesses."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from truescore.core.arrays import Floats
from truescore.core.errors import InputError, listing
from truescore.core.groups import CLUSTER
from truescore.core.names import matching
from truescore.core.notices import Notice, Topic
from truescore.inputs import no_score
from truescore.inputs.formats.runs import Run, metadata, metrics, systems, totals
from truescore.inputs.formats.runs.checks import (
    UsedRun,
    account_for,
    counted_errors,
    first_few,
    missing_scores,
)
from truescore.inputs.formats.runs.metrics import Chosen
from truescore.inputs.formats.runs.questions import (
    check_same_questions,
    differing_details,
    with_data_sets_apart,
    with_distinct_contents,
)
from truescore.inputs.formats.runs.related import shared_in
from truescore.inputs.formats.runs.seeds import with_reruns_apart, with_seeds_apart
from truescore.inputs.long_table import ColumnsRead, LongTable
from truescore.inputs.options import Reading
from truescore.inputs.request import Request
from truescore.inputs.tables.sheet import Labels


def combine(
    runs: Sequence[Run], options: Reading, request: Request, command: str
) -> tuple[LongTable, tuple[UsedRun, ...]]:
    """The table, and what went into it. `command` opens the one that a refusal suggests."""
    notes: list[Notice] = []
    runs = [systems.publishable(run) for run in runs]
    scored = with_distinct_contents(_with_the_score(runs, options.score, command, notes))
    named = systems.named_by_settings(with_seeds_apart(with_data_sets_apart(scored, notes)), notes)
    if options.run == "log":
        named = with_reruns_apart(named)
    used = systems.latest(named, notes)
    chosen = [
        Chosen(
            run,
            metric,
            run.metrics[metric],
            metrics.without_failures(run, metric),
            metadata.clusters_of(run, metric, options),
        )
        for run, metric in zip(used, metrics.choose(used, options.score, command), strict=True)
    ]
    if options.cluster_column and not any(each.clusters for each in chosen):
        metadata.refuse_unknown_key(used, options.cluster_column, "--cluster")
    check_same_questions(used)
    notes += first_few(differing_details(used), "samples that differ")
    notes += systems.unequal_conditions(used)
    notes += missing_scores((each.run, each.metric) for each in chosen)
    notes += first_few(counted_errors((each.run, each.metric) for each in chosen), "errors")
    for each in chosen:
        notes += each.run.notes
        notes += [remark] if (remark := each.run.remarks.get(each.metric)) else []
    table = _without_codes(_table(chosen, request, notes), options)
    table = _with_named_runs(table, options.run, used[0])
    table = _checked_against_totals(table, chosen, options)
    table = replace(table, contents=metadata.contents_of(chosen, options))
    if options.subset:
        table = metadata.divided_by_key(table, chosen, options.subset)
    guessed = any(note.topic == Topic.GUESS for note in table.notes)
    table.notes.extend(_reading_notices(chosen, options, guessed=guessed))
    unscored = [run for run in runs if not (run.metrics and metrics.matching(run, options.score))]
    return table, account_for([(each.run, each.metric) for each in chosen], named, unscored)


def _with_the_score(
    runs: list[Run], wanted: str | None, command: str, notes: list[Notice]
) -> list[Run]:
    scored = [run for run in runs if run.metrics]
    if not scored:
        raise InputError(
            f"{runs[0].path}: the log holds no per-sample scores. Score the run, log its samples "
            "and try again."
        )
    if not any(metrics.matching(run, wanted) for run in scored):
        names = sorted({name for run in scored for name in metrics.offered(run) or run.metrics})
        lacking = f"there is no score {wanted!r}" if wanted else "the log holds no reduced scores"
        raise InputError(
            f"{scored[0].path}: {lacking}. Give --score one of "
            f"{listing(names, 30)}, as in: {metrics.suggestion(scored, command)}"
        )
    for run in runs:
        if not run.metrics:
            notes.append(Notice(f"{run.file_name} holds no scores, and was left out."))
        elif not metrics.matching(run, wanted):
            text = f"The run of {run.system} on {run.task} has no {wanted!r}, and was left out."
            notes.append(Notice(text))
    return [run for run in scored if metrics.matching(run, wanted)]


def _table(chosen: list[Chosen], request: Request, notes: list[Notice]) -> LongTable:
    rows = [(each, *row) for each in chosen for row in each.scores]
    runs, names = [each.run for each in chosen], {each.metric for each in chosen}
    nouns = {run.noun for run in runs}
    further = dict(_further(chosen, request))
    tries = Labels.of([row[2] for row in rows])
    seeds = Labels.of([row[0].run.seed for row in rows]) if any(r.seed for r in runs) else None
    ids, cluster = Labels.of([row[1] for row in rows]), None
    declared = {each.clusters.by for each in chosen if each.clusters}
    if any(each.clusters for each in chosen):
        cluster = Labels.of(
            [
                f"{each.run.task}: {each.clusters.of[example]}"
                if each.clusters and example in each.clusters.of
                else ""
                for each, example, _, _ in rows
            ]
        )
    return LongTable(
        format=" and ".join(sorted({run.harness for run in runs})) + " logs",
        noun=nouns.pop() if len(nouns) == 1 else "system",
        judge=Labels.of([each.run.system for each, *_ in rows]),
        subset=Labels.of([each.subset(example) for each, example, *_ in rows]),
        example=ids,
        repeat=seeds.crossed(tries) if seeds else tries,
        run=seeds,
        sample=tries,
        run_name="seed",
        sample_name="epoch",
        score=np.array([row[3] for row in rows], dtype=float),
        place=lambda row: f"{rows[row][0].run.path}, sample {rows[row][1]}",
        cluster=cluster,
        cluster_by="" if not declared else min(declared) if len(declared) == 1 else CLUSTER,
        shared=shared_in([(each.run, example) for each, example, *_ in rows], ids),
        halves_are_ties=False,  # a half is partial credit
        notes=notes,
        further={key: values for key, (_, values) in further.items()},
        score_name=names.pop() if len(names) == 1 else None,
        columns=ColumnsRead(further={key: name for key, (name, _) in further.items()}),
    )


def _with_named_runs(table: LongTable, name: str | None, log: Run) -> LongTable:
    if name == "epoch":
        return replace(table, run=table.repeat, run_name=name, sample=None)
    if name == "log":
        return replace(table, run_name=name)
    if name not in (None, "none", "seed"):
        raise InputError(f"{log.path}: with logs, --run takes seed, epoch, log or none.")
    return table


def _without_codes(table: LongTable, options: Reading) -> LongTable:
    """Blank the codes for "no score": those of --no-score, or else any far outside the scale."""
    if (marked := no_score.marked_cells(pd.Series(table.score), options.no_score)) is not None:
        table.notes.append(no_score.count_of_failures(table, marked, options.no_score))
        return replace(table, score=np.where(marked, np.nan, table.score))
    table = no_score.without_codes(table, options)
    table.notes.extend(Notice(guess, Topic.GUESS) for guess in table.columns.guesses)
    return replace(table, columns=replace(table.columns, guesses=()))


def _checked_against_totals(table: LongTable, chosen: list[Chosen], options: Reading) -> LongTable:
    """With the logs' own weights and direction. A system that is not included has no say."""
    if np.isinf(table.score).any():
        place = table.place(int(np.isinf(table.score).argmax()))
        raise InputError(f"{place}: the score is infinite. Score it again.")
    values = iter(table.score.tolist())  # in which codes for no score are blank too
    final = [replace(c, scores=[(e, r, next(values)) for e, r, _ in c.scores]) for c in chosen]
    if options.include:
        names = {name for each in options.include for name in matching(each, table.judge.names)}
        final = [each for each in final if each.run.system in names]
    differences = [notice for each in final for notice in totals.check_run(each)]
    weights, of_groups = totals.check_groups(final)
    table.notes.extend(first_few([*differences, *of_groups], "the logs' own totals"))
    return replace(table, weights=weights, lower_is_better=metrics.direction(final))


def _further(chosen: list[Chosen], request: Request) -> Iterator[tuple[str, tuple[str, Floats]]]:
    """For each column asked for that the logs have: its key, its name in them, and its values."""
    for role in request.columns:
        names = (role.given or role.names) if role.is_numeric else ()
        for name in names:
            found = [metrics.further_values(each.run, name, each.scores) for each in chosen]
            if any(found):
                filled = [
                    own or [math.nan] * len(c.scores) for own, c in zip(found, chosen, strict=True)
                ]
                yield role.name, (name, np.concatenate(filled))
                break
        else:
            if role.required and names:
                has = {n for c in chosen for n in (*c.run.measures, *metrics.offered(c.run))}
                raise InputError(
                    f"{chosen[0].run.path}: the logs hold no {names[0]!r}. Give {role.flag} "
                    f"one of {listing(sorted(has), 30)}."
                )


def _reading_notices(chosen: list[Chosen], options: Reading, *, guessed: bool) -> Iterator[Notice]:
    score = listing(sorted({each.metric for each in chosen}))
    passed_over = {
        name
        for each in chosen
        for name in metrics.offered(each.run)
        if not options.score and each.run.metrics[name] != each.run.metrics[each.metric]
    }
    if not guessed and not passed_over:
        yield Notice(f"The score is {score}.", Topic.READING)
        return
    runs = [each.run for each in chosen]
    count = len({run.system for run in runs})
    examples = len({(each.run.task, row[0]) for each in chosen for row in each.scores})
    others = f"; --score can pick {listing(sorted(passed_over))}" if passed_over else ""
    yield Notice(
        f"A system is {' or '.join(sorted({run.system_from for run in runs}))} ({count:,} found), "
        f"and an example is {' or '.join(sorted({run.example_from for run in runs}))} "
        f"({examples:,} found). The score is {score}{others}.",
        Topic.GUESS,
    )
