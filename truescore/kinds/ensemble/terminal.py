"""The audit as plain text, and what was set aside to make it."""

from collections.abc import Iterator

from truescore.kinds.ensemble.results import EnsembleResults
from truescore.kinds.ensemble.tables import ensemble_tables
from truescore.kinds.ensemble.units import Units
from truescore.render.labels import labels_in
from truescore.render.numbers import count
from truescore.render.terminal import as_text


def summary(results: EnsembleResults) -> str:
    tables = ensemble_tables(results, Units(results))
    shown = [tables[name] for name in ("geometry", "best_of_k")]
    return "\n\n".join(as_text(table) for table in shown if len(table))


def set_aside(results: EnsembleResults) -> Iterator[str]:
    data = results.data
    if data.dropped_candidates:
        yield (
            f"Dropped {count(data.dropped_candidates, 'candidate')} that lacked a score or a "
            f"rival, and with them {count(data.dropped_prompts, 'prompt')}."
        )
    for judge in results.judges:
        if judge.dropped:
            yield f"Left out {judge.name}: {labels_in('ensemble')['dropped'][judge.dropped]}."
