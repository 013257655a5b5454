"""A dictionary from each system's name to its scores."""

import numpy as np
import pandas as pd
import pytest
from support import coin_flips, wide

from truescore import InputError, analyse, read

WIDE = wide(coin_flips([0.8, 0.5], 30), ["old", "new"])
OLD, NEW = (WIDE.set_index("example")[name] for name in ("old", "new"))
CLEAN = read(WIDE).digest


def test_series_are_paired_by_index():
    assert read({"old": OLD, "new": NEW[::-1].astype(bool)}).digest == CLEAN
    assert np.isnan(read({"old": OLD, "new": NEW[2:]}).scores).sum() == 2
    assert analyse({"old": OLD, "new": NEW}).leaderboard == analyse(WIDE).leaderboard


def test_the_key_names_the_system_whatever_the_table_says(saved):
    def run(scores):
        return scores.rename("mark").reset_index().assign(model="same")

    data = {"old": saved(run(OLD), "x"), "new": saved(run(NEW), "y")}
    assert (
        read(data, score="mark").digest == read(data | {"new": NEW}, score="mark").digest == CLEAN
    )


def test_frames_without_ids_are_paired_by_index_and_never_by_content(tmp_path):
    frames = {name: WIDE[[name]].set_axis(["score"], axis=1) for name in ("old", "new")}
    by_series = read({name: WIDE[name] for name in frames})
    assert read(frames | {"new": frames["new"][::-1]}).digest == by_series.digest
    frames["old"].to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=r"entry 'old': .* cannot be paired"):
        read(frames | {"old": tmp_path / "a.csv"})


def test_levels_of_an_index_play_their_parts():
    index = pd.MultiIndex.from_product([["x", "y"], range(15)], names=["subset", "example"])
    assert read({"old": OLD.set_axis(index)}).subsets == ("x", "y")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "no data"),
        ({"both": WIDE}, "entry 'both' holds several systems"),
        ({"old": pd.concat([OLD, OLD])}, "entry 'old': .* second score"),
        ({"": OLD}, "blank"),
    ],
)
def test_wrong_entries_are_named(data, message):
    with pytest.raises(InputError, match=message):
        read(data)
