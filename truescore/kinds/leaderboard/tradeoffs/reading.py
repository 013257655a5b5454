"""Ask for the columns of metrics and cost, and refuse a cost that is none."""

from functools import partial

import numpy as np

from truescore.core.errors import InputError
from truescore.inputs.long_table import LongTable
from truescore.inputs.request import Request, Wanted
from truescore.kinds.leaderboard.tradeoffs.options import TradeoffReading, parse_metric

COST = "cost"


def metric_key(column: str) -> str:
    return f"metric {column}"


def request_columns(reading: TradeoffReading) -> Request:
    columns = (parse_metric(given)[0] for given in reading.metric)
    wanted = [Wanted(metric_key(column), "metric", column) for column in columns]
    wanted += [Wanted(COST, "cost", reading.cost)] if reading.cost else []
    return Request(tuple(wanted), prepare=partial(_checked, reading))


def _checked(reading: TradeoffReading, table: LongTable) -> LongTable:
    if len(table.columns.judges) > 1:
        flag = "--cost" if reading.cost else "--metric"
        raise InputError(
            f"{flag} needs a value for each {table.noun} on each example, and this table has a "
            f"column for each {table.noun}. Give it a row for each {table.noun} and example."
        )
    if isinstance(cost := table.further.get(COST), np.ndarray):
        # Leaving out a missing cost would flatter: it is often that of a run that timed out.
        blank = np.flatnonzero(np.isnan(cost) & ~np.isnan(table.score))
        for rows, fault, mend in (
            (np.flatnonzero(cost < 0), "a negative", "A cost is zero or more; correct it"),
            (blank, "a score but no", "Fill it in (0 if it was free), or remove the row"),
        ):
            if len(rows):
                row = int(rows[0])
                more = f", as do {len(rows) - 1:,} more rows" if len(rows) > 1 else ""
                raise InputError(
                    f"{table.place(row)}: {table.judge[row]!r} has {fault} cost in column "
                    f"{reading.cost!r} for example {table.example[row]!r}{more}. {mend}."
                )
    return table
