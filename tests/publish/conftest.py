"""A folder with one study in it, which is also the working folder."""

from pathlib import Path

import pytest
from support import EXAMPLE


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text("".join(EXAMPLE.read_text().splitlines(True)[:100]))
    assert cli("init", "data.csv", "-o", "studies/mine", "--test", "sign-flip").status == 0
    return cli
