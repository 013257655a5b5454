"""Measure truescore against its speed targets, and beside its peers. `make bench` runs this."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
import simulated

import truescore
from truescore.inputs.verdicts import Verdicts
from truescore.kinds.leaderboard.analysis.board import make_board
from truescore.kinds.leaderboard.analysis.ranking import rank_judges
from truescore.kinds.leaderboard.options import Settings

ROOT = Path(__file__).resolve().parents[1]
# A small process of its own does the waiting: a child's peak starts at its parent's size.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
"""


def fastest(work: Callable[[], object], times: int = 3) -> float:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def command(*arguments: object, cache: Path) -> tuple[float, float]:
    """Seconds and peak megabytes of one run of the truescore command."""
    line = [sys.executable, "-c", _METER, sys.executable, "-m", "truescore", *map(str, arguments)]
    run = subprocess.run(
        line, env=os.environ | {"TRUESCORE_CACHE": str(cache)}, capture_output=True, text=True
    )
    if run.returncode:
        sys.exit(run.stderr)
    seconds, megabytes = map(float, run.stdout.split())
    return seconds, megabytes


def all_pairs(verdicts: Verdicts, settings: Settings) -> None:
    """Screening, every test and interval, the correction, rank ranges and tiers."""
    rank_judges(make_board(verdicts, settings))


def targets(t: float, table: pd.DataFrame, scratch: Path) -> bool:
    print("\n| Work | Time | Target | Peak memory | Met |\n|---|---:|---:|---:|---|")
    met = []

    def row(work: str, share: float, seconds: float, used: float = 0, most: float = 0) -> None:
        met.append(seconds <= share * t and (not most or used <= most))
        memory = f"{used:,.0f} of {most:,.0f} MB" if most else ""
        target = f"{share * t:.2f} s ({f'T/{1 / share:.0f}' if share < 0.5 else f'{share:g} T'})"
        print(f"| {work} | {seconds:.3g} s | {target} | {memory} | {'yes' if met[-1] else 'NO'} |")

    def report(name: str, data: pd.DataFrame) -> tuple[float, float]:
        path = scratch / name
        save = data.to_parquet if path.suffix == ".parquet" else data.to_csv
        save(path, index=False)
        # An empty cache, so that every figure is drawn.
        return command("report", path, "-o", scratch / f"{name}-out", cache=scratch / f"{name}-c")

    nine, everyone = truescore.read(simulated.nine_of(table)), truescore.read(table)
    row("36 pairs, in process", 1 / 200, fastest(partial(all_pairs, nine, Settings())))
    row("8,778 pairs, in process", 1 / 10, fastest(partial(all_pairs, everyone, Settings())))
    official = everyone.with_clustering("rewardbench"), Settings(weights="rewardbench")
    row("The same, official weights and clusters", 1 / 4, fastest(partial(all_pairs, *official)))
    row("`report`, 9 judges", 1 / 3, *report("nine.csv", simulated.nine_of(table)), 300)
    row("`report`, 133 judges", 0.75, *report("all.csv", table), 600)
    huge = simulated.verdicts(1000, dict.fromkeys(map(str, range(20)), 1000), uneven=True)
    row("`report`, 1,000 × 20,000, wide Parquet", 8, *report("wide.parquet", huge), 3000)
    long = huge.astype({"subset": "category"}).melt(["example", "subset"], None, "judge", "score")
    row("The same, long Parquet", 8, *report("long.parquet", long), 3000)

    for folder in ("studies", "examples"):
        shutil.copytree(ROOT / folder, scratch / folder)
    build = partial(command, "build", scratch / "studies", "-o", scratch / "site")
    build(cache=scratch / "cache")
    with (scratch / "studies/rewardbench-reward-models/article.md").open("a") as prose:
        prose.write("\nOne more sentence.\n")
    row("`build` after an edit to prose", 1 / 6, build(cache=scratch / "cache")[0])
    row("`--help`", 1 / 40, min(command("--help", cache=scratch)[0] for _ in range(3)))
    return all(met)


def growth(scratch: Path) -> None:
    print("\n| Nine judges, read and analysed | 20,000 examples | 200,000 | Growth |")
    print("|---|---:|---:|---:|")
    for kind, continuous in (("0/1 scores", False), ("Continuous scores", True)):
        measured = []
        for n in (20_000, 200_000):
            sizes = dict.fromkeys(map(str, range(10)), n // 10)
            table = simulated.verdicts(9, sizes, uneven=True, continuous=continuous)
            seconds = fastest(partial(truescore.analyse, table), 2)
            tracemalloc.start()
            truescore.analyse(table)
            measured.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
            tracemalloc.stop()
        cells = " | ".join(f"{seconds:.2f} s, {memory:.0f} MB" for seconds, memory in measured)
        slower, larger = np.array(measured[1]) / measured[0]
        print(f"| {kind} | {cells} | {slower:.1f}× time, {larger:.1f}× memory |")

    path = scratch / "candidates.parquet"
    simulated.candidates(10_000, 32, 8).to_parquet(path)
    arguments = "ensemble", path, "-o", scratch / "audit", "--range", -20, 20
    seconds, memory = command(*arguments, cache=scratch / "audit-cache")
    print(
        f"\n`ensemble`, 10,000 prompts × 32 candidates × 8 judges: {seconds:.0f} s, {memory:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds rewardbench/verdicts.csv")
    parser.add_argument("--no-peers", action="store_true", help="do not install or run peers")
    options = parser.parse_args()
    if options.data:
        table = pd.read_csv(options.data / "rewardbench/verdicts.csv")
    else:
        table = simulated.verdicts(133, simulated.REWARDBENCH_SIZES)
    nine = simulated.nine_of(table)
    scores = nine.iloc[:, 2:].to_numpy(dtype=float).T

    t = fastest(partial(peers.scipy_by_pair, scores), 1)
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(f"{'RewardBench' if options.data else 'Simulated'} verdicts; T = {t:.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        met = targets(t, table, Path(folder))
        growth(Path(folder))
        ours = fastest(partial(all_pairs, truescore.read(nine), Settings()))
        times = {"scipy, pair by pair (T)": t}
        times["scipy, all judges jointly"] = fastest(partial(peers.scipy_jointly, scores), 1)
        if not options.no_peers:
            times |= peers.in_own_environments(scores, Path(folder))
    print(f"\n| The same 36 pairs | Time | Times truescore's {ours:.3f} s |\n|---|---:|---:|")
    for peer, seconds in times.items():
        print(f"| {peer} | {seconds:.3g} s | {seconds / ours:,.0f} |")
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
