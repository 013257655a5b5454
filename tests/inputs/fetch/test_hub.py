"""The real download path, against a loopback stand-in."""

import hashlib
import shutil
import threading

import pandas as pd
import pytest
from hub_stand_in import COMMIT, Hub, simulated_judges
from huggingface_hub import constants
from support import CANDIDATES, CLOSED_ADDRESS, EXAMPLE, Document, tree

import truescore

STUDY = f"""
title = "Ten simulated judges"
simulated = true
source = "hf://datasets/sim/results@{COMMIT}/eval-set-scores"
test = "bootstrap"
include = {[f"sim-{judge}" for judge in range(10)]}

[published]
credit = "a made-up paper."
undecided = [[1, 2]]
scores = [
    {{ judge = "sim-0", score = 0.8123, low = 0.8, high = 0.83 }},
    {{ judge = "sim-1", score = 0.8111 }},
    {{ judge = "sim-8", score = 0.7 }},
]
subsets = [{{ subset = "hep-go", n = 164, scores = [0.8, 0.9] }}]
"""


@pytest.fixture(scope="module")
def files():
    return simulated_judges()


@pytest.fixture
def hub(files, tmp_path, monkeypatch):
    with Hub(dict(files)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setenv("TRUESCORE_CACHE", str(tmp_path / "cache"))
        yield server
        server.shutdown()


@pytest.fixture
def build(tmp_path, cli):
    (tmp_path / "studies/judges").mkdir(parents=True)
    (tmp_path / "studies/judges/study.toml").write_text(STUDY)
    return lambda *flags: cli("build", tmp_path / "studies", "-o", tmp_path / "site", *flags)


def test_ten_files_give_a_nine_judge_article(hub, build, tmp_path):
    assert build("--strict").status == 0
    board = pd.read_csv(tmp_path / "site/judges/tables/leaderboard.csv", index_col="judge")
    assert (len(board), set(board.n)) == (9, {2985})
    subsets = pd.read_csv(tmp_path / "site/judges/tables/subsets.csv", index_col="subset")
    assert subsets.p["mt-bench-easy"] == 1

    text = Document(tmp_path / "site/index.html").text
    assert "simulated/sim-9: ties on 96." in text
    assert "It wins all six code subsets" in text
    assert "in both directions" in text
    assert "The top three alone err less than either" in text
    assert "agrees on every example of mt-bench-easy" in text
    assert f"sim-0 0.8123 0.8000 to 0.8300 {board.score['simulated/sim-0']:.4f}" in text
    assert "2 items share their id" in text
    assert "local copy" not in text
    assert sum("/resolve/" in path for path in hub.requests) == 10

    hub.requests.clear()
    assert "computed" in build("--refresh", "--strict").err
    assert hub.requests == []  # a pinned commit is served from the cache


def test_a_failed_download_says_why_and_loses_nothing(hub, build, tmp_path, monkeypatch):
    build()
    before = tree(tmp_path / "site")
    faults = [
        (404, "/tree/", "nothing at that address (404)"),
        (404, "sim-4", "sim-4.json: the server has nothing"),
        (429, "sim-4", "limiting requests (429)"),
        ("cut", "sim-4", "cut off before all of it arrived"),
        ("garbled", "sim-4", "does not match its size or checksum"),
        (None, "", "no connection could be made"),
    ]
    for hub.fault, hub.at, message in faults:
        shutil.rmtree(tmp_path / "cache/hub", ignore_errors=True)
        if hub.fault is None:
            monkeypatch.setattr(constants, "ENDPOINT", CLOSED_ADDRESS)
        run = build("--refresh")
        assert (run.status, message in run.err) == (0, True), run.err
        assert tree(tmp_path / "site") == before
        assert not list((tmp_path / "cache").rglob("sim-4.json"))
    assert build("--refresh", "--strict").status == 1
    (tmp_path / "studies/judges/results.json").unlink()
    assert "using the saved results" in build().err
    assert tree(tmp_path / "site") == before


def test_a_study_that_was_not_built_says_so_and_shows_only_the_sources_figures(
    hub, build, tmp_path
):
    hub.fault = 429
    assert build().status == 0
    text = Document(tmp_path / "site/judges/index.html").text
    for phrase in ("was not built", "(429)", "have not been recomputed", "0.8123", "--refresh"):
        assert phrase in text
    assert "Recomputed" not in text


def test_results_that_no_longer_match_are_not_shown(hub, build, tmp_path):
    build()
    shutil.rmtree(tmp_path / "cache/hub")
    hub.fault = 503
    (tmp_path / "studies/judges/study.toml").write_text(STUDY.replace("bootstrap", "guarded"))
    assert "out of date (test changed)" in build().err
    assert "was not built" in Document(tmp_path / "site/index.html").text
    assert not (tmp_path / "site/judges/tables/leaderboard.csv").exists()
    assert (tmp_path / "studies/judges/results.json").exists()


def test_a_judge_that_the_hub_lacks_does_not_stop_the_site(hub, build, tmp_path):
    del hub.files["eval-set-scores/simulated/sim-4.json"]
    assert build().status == 0
    assert "no judge is named 'sim-4'" in Document(tmp_path / "site/index.html").text


def test_a_branch_is_pinned_and_never_served_stale(hub):
    source = "hf://datasets/sim/results/eval-set-scores/simulated/sim-3.json"
    verdicts = truescore.read(source)
    assert (verdicts.judges, COMMIT in verdicts.origin.remote[0]) == (("simulated/sim-3",), True)
    hub.fault = 503
    with pytest.raises(truescore.InputError, match="answered 503"):
        truescore.read(source)


def test_a_tabular_data_set_is_resolved_by_its_card(hub):
    table = pd.read_csv(EXAMPLE)
    card = "---\nconfigs:\n- config_name: default\n  data_files:\n  - split: test\n"
    card += "    path: v2/*\n---\n"
    hub.files = {
        "README.md": card.encode(),
        "v1/old.parquet": table.head(5).to_parquet(),
        "v2/part-0.parquet": table.head(300).to_parquet(index=False),
        "v2/part-1.parquet": table.tail(300).to_parquet(index=False),
    }
    assert truescore.read("hf://datasets/sim/table").digest == truescore.read(EXAMPLE).digest


def test_several_splits_need_a_choice(hub):
    hub.files = dict.fromkeys(["data/train.csv", "data/test.csv"], EXAMPLE.read_bytes())
    with pytest.raises(truescore.InputError, match="has the splits"):
        truescore.read("hf://datasets/sim/table")
    assert len(truescore.read("hf://datasets/sim/table/data/test.csv").examples) == 600


def test_a_url_is_held_to_its_checksum(hub):
    hub.files = {"ratings.csv": CANDIDATES.read_bytes()}
    url, checksum = (
        f"{hub.address}/resolve/{COMMIT}/ratings.csv",
        hashlib.sha256(CANDIDATES.read_bytes()),
    )
    assert truescore.audit_ensemble(f"{url}#sha256={checksum.hexdigest()}").data.prompts == 120
    with pytest.raises(truescore.InputError, match="checksum"):
        truescore.audit_ensemble(f"{url}#sha256={'0' * 64}")
    with pytest.raises(truescore.InputError, match="must end in #sha256="):
        truescore.audit_ensemble(url)
