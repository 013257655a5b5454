"""Time a peer on a table, in an environment of its own."""

import subprocess
from textwrap import indent

import pandas as pd
from bench import Bench, Cost
from peers import environment_with

_SCRIPT = """
import sys, time, pandas
table = pandas.read_csv(sys.argv[1])
{setup}
def work():
{work}
seconds = []
for _ in range({times}):
    start = time.{clock}()
    work()
    seconds.append(time.{clock}() - start)
print(min(seconds))
"""


def time_in_own_environment(
    bench: Bench, requirement: str, table: pd.DataFrame, setup: str, work: str, times: int = 3
) -> Cost:
    """The fastest of some runs of `work`, so that compiling on a first call does not count.

    Both pieces of code see the data as `table`.
    """
    script = _SCRIPT.format(
        setup=setup,
        work=indent(work, "    "),
        times=times,
        clock="process_time" if bench.cpu else "perf_counter",
    )
    line = [str(environment_with(requirement)), "-I", "-c", script, str(bench.save(table))]
    return Cost(float(subprocess.check_output(line, cwd=bench.scratch, text=True).split()[-1]))
