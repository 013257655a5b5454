"""Rows that visibly share a problem are one unit, and a category is not."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from truescore.core.groups import unit_noun
from truescore.inputs.battles import read_battles
from truescore.inputs.groups import find_units
from truescore.inputs.options import BattleReading, Reading
from truescore.inputs.read import read_verdicts

ROW = np.arange(120)
GROUP, TRY = np.divmod(ROW, 8)
WORDS = np.array([a + b for a in ("fix", "sort", "find") for b in "abcde"])


def each(form, numbers):
    return [form.format(number) for number in numbers]


def read(columns, **options):
    table = pd.DataFrame(columns)
    parts = [table.assign(model=name, score=(ROW % k == 0) * 1) for name, k in (("x", 2), ("y", 3))]
    return read_verdicts([pd.concat(parts, ignore_index=True)], Reading(**options))


ASKED = each("What is {} squared?", GROUP)
UNIQUE = each("Text number {} of all.", ROW)


@pytest.mark.parametrize(
    ("columns", "options", "noun"),
    [
        ({"task": each("sums/{}", GROUP), "sample": TRY}, {}, "task"),
        ({"task": WORDS[GROUP], "sample_id": TRY}, {}, "task"),
        ({"task": each("sums/{}", GROUP), "id": ROW}, {}, "task"),
        ({"id": ROW, "question": ASKED}, {}, "question"),
        ({"id": ROW, "question": np.where(TRY % 2, ASKED, np.char.upper(ASKED))}, {}, "question"),
        ({"id": ROW, "question": UNIQUE, "context": ASKED}, {}, "passage"),
        ({"id": ROW, "Conversation ID": GROUP, "turn": TRY}, {}, "conversation"),
        ({"id": ROW, "passage_id": GROUP, "question": TRY}, {}, "passage"),
        ({"id": ROW, "query": ASKED, "doc": UNIQUE, "category": GROUP % 2}, {}, "query"),
        ({"id": [f"p{g}_sample{t}" for g, t in zip(GROUP, TRY, strict=True)]}, {}, "problem"),
        ({"qid": GROUP, "doc": TRY}, {"example": "qid,doc"}, "query"),
        ({"qid": GROUP, "doc": TRY}, {"example": "doc,qid"}, "query"),
        ({"patient": GROUP, "visit": TRY}, {"example": "patient,visit"}, "patient"),
        ({"id": GROUP, "language": WORDS[TRY]}, {"subset": "language"}, "cluster"),
        ({"question": ASKED, "subset": WORDS[TRY]}, {}, "question"),
    ],
)
def test_rows_that_share_a_problem_are_one_unit(columns, options, noun):
    found = read(columns, **options)
    assert np.bincount(found.clusters).tolist() == [8] * 15
    assert found.unit_noun() == noun
    assert found.provenance.notices[0].text.startswith(f"Each {noun} counts as one unit")
    off = read(columns, **options, cluster="none")
    assert off.clusters is None
    assert not any("one unit" in note for note in off.provenance.notes)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"id": ROW, "category": WORDS[GROUP]}, {}),
        ({"task": WORDS[GROUP], "doc_id": TRY}, {}),
        ({"task": WORDS[ROW // 40], "sample": ROW % 40}, {}),
        ({"task": each("t{}", GROUP), "sample": TRY}, {"subset": "task"}),
        ({"task": each("t{}", GROUP), "sample": TRY, "question": UNIQUE}, {}),
        ({"subject": WORDS[GROUP], "number": TRY}, {"example": "subject,number"}),
        ({"id": ROW, "question": UNIQUE}, {}),
        ({"id": ROW, "question": [UNIQUE[1], *UNIQUE[1:]]}, {}),
        ({"id": ROW, "prompt": np.where(ROW % 2, "cot", "5-shot")}, {}),
        ({"id": ROW, "instruction": each("Do it in way {}.", ROW % 3), "input": UNIQUE}, {}),
        ({"id": ROW, "subset": WORDS[GROUP], "prompt": ASKED}, {}),
        ({"id": ROW, "context": np.where(ROW % 2, "N/A", UNIQUE)}, {}),
        ({"uid": ROW, "subset": WORDS[GROUP], "question_no": TRY}, {}),
        ({"id": ROW, "question": ASKED}, {"ignore": ("question",)}),
    ],
)
def test_categories_templates_and_stray_copies_are_no_units(columns, options):
    assert read(columns, **options).clusters is None


def test_nested_groups_take_the_outer_and_keep_the_inner():
    found = read({"id": ROW, "question": each("Why {}?", ROW // 2), "passage": ASKED})
    assert (found.cluster_by, found.clusters.max(), found.inner_clusters.max()) == (
        "passage",
        14,
        59,
    )


def test_a_prompt_that_each_system_words_in_its_own_way_still_groups():
    table = pd.DataFrame({"id": ROW, "score": ROW % 2})
    systems = {n: table.assign(prompt=[f"{n}: {text}" for text in ASKED]) for n in "xy"}
    assert read_verdicts([systems], Reading()).clusters.max() == 14
    templates = {n: table.assign(prompt=f"Answer as {n} would, please.") for n in "xy"}
    assert read_verdicts([templates], Reading()).clusters is None


def test_the_documents_of_a_log_that_share_a_passage_are_one_unit(tmp_path):
    stamp = "2026-01-01T00-00-00.000000"
    summary = {"model_name": "x", "results": {"read": {}}, "configs": {}, "config": {}}
    (tmp_path / f"results_{stamp}.json").write_text(json.dumps(summary), "utf-8")
    samples = (
        {"doc_id": row, "doc": {"passage": ASKED[row] * 9, "question": UNIQUE[row]}, "acc": row % 2}
        | {"metrics": ["acc"], "doc_hash": str(row), "filtered_resps": [], "resps": []}
        for row in range(120)
    )
    lines = "\n".join(map(json.dumps, samples))
    (tmp_path / f"samples_read_{stamp}.jsonl").write_text(lines, "utf-8")
    found = read_verdicts([tmp_path], Reading())
    assert (found.unit_noun(), found.clusters.max()) == ("passage", 14)


@pytest.mark.parametrize(
    ("columns", "by", "units"),
    [
        ({"prompt": ASKED, "worker": ROW % 17}, "prompt", 15),
        ({"prompt": ASKED, "worker": ROW % 11}, "worker", 11),
        ({"conversation_id": GROUP}, "conversation_id", 15),
        ({"prompt": np.where(GROUP, ASKED, "")}, "prompt", 22),
        ({"prompt": UNIQUE, "user_id": GROUP}, "user_id", 15),
        ({"prompt": UNIQUE, "category": WORDS[GROUP]}, None, None),
        ({"annotator": ROW % 3}, None, None),
    ],
)
def test_votes_that_share_a_prompt_are_one_unit(columns, by, units):
    table = pd.DataFrame({"model_a": "x", "model_b": "y", "winner": "A"} | columns)
    found = read_battles([table], BattleReading())
    assert (found.cluster, by and found.groupings[by].max() + 1) == (by, units)
    assert read_battles([table[::-1]], BattleReading()).provenance == found.provenance
    assert read_battles([table], BattleReading(cluster="none")).cluster is None


def test_a_unit_is_named_by_its_column():
    nouns = {"Question ID": "question", "repos": "repo", "q2": "cluster", "<b>": "cluster"}
    assert {column: unit_noun(column) for column in nouns} == nouns


@pytest.mark.parametrize("seed", range(5))
def test_examples_are_linked_as_the_components_of_a_graph_are(seed):
    member, value = np.random.default_rng(seed).integers(200, size=(2, 190))
    graph = sparse.coo_array((np.ones(190), (member, 200 + value)), (400, 400))
    expected = pd.factorize(sparse.csgraph.connected_components(graph, directed=False)[1][:200])[0]
    found = find_units({"question": value + 1}, member, np.zeros(200, dtype=int))
    assert found.codes.tolist() == expected.tolist()
