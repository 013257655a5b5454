"""The commands other than `report`."""

import shutil
from pathlib import Path

import simulated
from bench import ROOT, Bench, Cost, Row


def _copy_of_the_studies(bench: Bench) -> Path:
    folder = bench.folder()
    for name in ("studies", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    return folder / "studies"


def _rebuild(bench: Bench) -> Cost:
    studies, cache = _copy_of_the_studies(bench), bench.folder()
    build = "build", studies, "-o", bench.folder() / "site"
    bench.command(*build, cache=cache)
    with (studies / "rewardbench-reward-models/article.md").open("a") as prose:
        prose.write("\nOne more sentence.\n")
    return bench.command(*build, cache=cache)


def _validation(bench: Bench) -> Cost:
    study = _copy_of_the_studies(bench) / "validation"
    return bench.command("build", study, "-o", bench.folder() / "site", "--refresh")


def _ensemble(bench: Bench) -> Cost:
    path = bench.save(simulated.candidates(10_000, 32, 8), ".parquet")
    return bench.command("ensemble", path, "-o", bench.folder() / "audit", "--range", -20, 20)


def _compare(bench: Bench) -> Cost:
    table = simulated.nine_of(bench.rewardbench)
    runs = (table[["example", "subset"]].assign(score=table.iloc[:, at]) for at in (3, 2))
    paths = [
        bench.save(run).rename(bench.folder() / name)
        for run, name in zip(runs, ("baseline.csv", "candidate.csv"), strict=True)
    ]
    return bench.command("compare", *paths, "--margin", 0.05, times=3)


ROWS = [
    Row("help", "`--help`", lambda bench: bench.command("--help", times=3), 1 / 40),
    Row("compare", "`compare`, two runs of 2,985", _compare, 1 / 15),
    Row("rebuild", "`build` after an edit to prose", _rebuild, 1 / 6),
    Row("ensemble", "`ensemble`, 10,000 prompts × 32 candidates × 8 judges", _ensemble),
    Row("validation", "Recomputing the validation study", _validation, 20),
]
