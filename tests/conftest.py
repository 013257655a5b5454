"""Fixtures. No test reaches past this machine, or touches the user's cache."""

import os
import shutil
import tempfile
from dataclasses import dataclass

import pandas as pd
import pytest
from support import CLOSED_ADDRESS, SHARED, need

# huggingface_hub reads these once, at import.
_SCRATCH = tempfile.mkdtemp(prefix="truescore-tests-")
os.environ.pop("HF_HUB_OFFLINE", None)
os.environ.pop("HF_TOKEN", None)
os.environ.update(
    HF_ENDPOINT=CLOSED_ADDRESS,
    HF_HOME=f"{_SCRATCH}/hf",
    HF_HUB_DISABLE_TELEMETRY="1",
    TRUESCORE_CACHE=f"{_SCRATCH}/cache",
    NO_PROXY="127.0.0.1",
    no_proxy="127.0.0.1",
)


def pytest_unconfigure():
    shutil.rmtree(_SCRATCH, ignore_errors=True)


@pytest.fixture(scope="session")
def shared():
    need("shared", SHARED.is_dir(), "the real data sets are not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def rewardbench(shared):
    return pd.read_csv(shared / "rewardbench/verdicts.csv")


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command in this process. A traceback fails the test."""
    from truescore.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        printed = capsys.readouterr()
        return Run(stopped.value.code or 0, printed.out, printed.err)

    return run
