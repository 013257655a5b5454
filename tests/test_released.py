"""What release 0.1.0 promised: its commands, flags, calls and keywords. Never remove a line."""

import inspect
import re

import pytest
from support import CANDIDATES, EXAMPLE, ROOT

import truescore
from truescore.kinds import REGISTRY

LEADERBOARD_FLAGS = (
    "-o --out --judge --example --subset --score --cluster --repeat --include --ignore --sheet "
    "--weights --test --correction --missing --ties --pair --alpha --max-tie-rate --min-coverage "
    "--lower-is-better --chance --title --noun --pdf"
)
FLAGS = {
    "": "--version -h --help",
    "report": LEADERBOARD_FLAGS,
    "init": LEADERBOARD_FLAGS,
    "ensemble": "-o --out --prompt --candidate --judges --anchor --sheet --calibration --range "
    "--seed --title --pdf",
    "build": "-o --out --data --refresh --strict --base-url",
    "verify": "--data",
}
SIGNATURES = {
    "read": "(*data, **options)",
    "analyse": "(data, **options)",
    "audit_ensemble": "(data, **options)",
    "write_report": "(results, out, *, title=None, noun=None, pdf=False)",
    "compare.paired_bootstrap": "(a, b, *, alpha=0.05)",
    "compare.holm": "(p)",
}
READING = {"example": "example", "subset": "subset", "cluster": "none", "repeat": "none"}
READING |= {"include": ["sim-elm", "sim-fir"], "ignore": "sim-cedar"}
READING |= {"judge": None, "score": None, "sheet": None}
SETTINGS = {"weights": "macro", "test": "sign-flip", "correction": "bh", "missing": "zero"}
SETTINGS |= {"ties": "zero", "pair": ("sim-fir", "sim-elm"), "alpha": 0.1, "max_tie_rate": 1}
SETTINGS |= {"min_coverage": 0, "lower_is_better": False, "chance": 0.5}
AUDIT = {"prompt": "prompt", "candidate": "candidate", "judges": "judge_*", "sheet": None}
AUDIT |= {"anchor": ("anchor_first",), "calibration": "none", "range": (0, 10), "seed": 1}


@pytest.mark.parametrize("command", FLAGS)
def test_the_released_flags(cli, command):
    run = cli(*command.split(), "--help")
    assert set(FLAGS[command].split()) <= set(re.findall(r"-[\w-]+", run.out))


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_released_signatures(name):
    call = truescore
    for part in name.split("."):
        call = getattr(call, part)
    parameters = inspect.signature(call).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert str(bare) == SIGNATURES[name]


def test_the_released_keywords_and_results():
    verdicts = truescore.read(EXAMPLE, **READING)
    assert (verdicts.judges, verdicts.scores.shape) == (("sim-elm", "sim-fir"), (2, 600))
    assert (len(verdicts.subsets), len(verdicts.examples), len(verdicts.digest)) == (6, 600, 64)
    results = truescore.analyse(verdicts, **SETTINGS)
    assert {key: getattr(results.settings, key) for key in SETTINGS} == SETTINGS
    assert results == truescore.analyse(EXAMPLE, **READING, **SETTINGS)
    assert results.pairs.between(0, 1).gap > 0
    audit = truescore.audit_ensemble(CANDIDATES, **AUDIT)
    assert dict(audit.reading) | dict(audit.settings) == AUDIT
    found = truescore.compare.paired_bootstrap([1, 1, 0], [0, 1, 0])
    assert list(vars(found)) == ["gap", "se", "low", "high", "p", "n", "level", "method"]
    assert issubclass(truescore.InputError, ValueError)


def test_the_digest_of_unchanged_data_is_unchanged():
    released = "1a5cd1a9ac4420afe22443eaf0ccc760a2c5fbb014fb8c902ace98c64c47aae4"
    assert truescore.read(EXAMPLE).digest == released


@pytest.mark.parametrize("package", ["render", "publish", "stats"])
def test_the_shared_packages_name_no_kind(package):
    # "comparison" and "validation" are plain words too, so only their use as names counts.
    plain = "|".join(REGISTRY)
    named = re.compile(rf"""(?i:leaderboard|ensemble|battles)|["'./]({plain})\b["'./]""")
    files = (ROOT / "truescore" / package).rglob("*.py")
    assert [path.name for path in files if named.search(path.read_text("utf-8"))] == []
