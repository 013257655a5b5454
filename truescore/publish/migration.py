"""Bring a `results.json` of format 1 to today's format. Only old files need anything here."""

from typing import Any

from truescore.core.groups import unit_noun
from truescore.inputs.fetch.addresses import ordered_names

Document = dict[str, Any]

# Format 1 named its method by a fingerprint of the source. These are the ones of method 1.
_FINGERPRINTS = {
    "leaderboard": "6554b0fd88bd431d",
    "comparison": "28c66d07c9c5ef8d",
    "battles": "62a4c5c6210ad96b",
    "ensemble": "175b3c2a40e8e029",
    "validation": "a2daba801535fe33",
}
# The first release stored no topics, and wrote its notes on reading with these openings alone.
_READING_NOTES = ("Columns ", "The score is ", "Each rater")


def from_format_1(stored: Document) -> Document:
    """The same results as a document of format 2. `stored` is left as it is."""
    document = _with_later_fields(stored)
    document.pop("code", None)
    if "leaderboard" in document:
        _group_by_section(document)
        _ranking_before_the_unseen_unit(document)
    if document["kind"] == "comparison":
        _gate_before_the_unseen_unit(document)
        read = document["provenance"]
        if len(read["source"]) == 2:  # like names then kept their folders
            document["provenance"] = read | {"source": ordered_names(read["source"])}
    if document["kind"] == "battles":
        _group_battles(document)
    if document["kind"] in ("leaderboard", "comparison", "battles"):
        _name_the_clusters(document)
    if stored["kind"] == "ensemble":
        document = _ensemble_by_section(document)

    if stored["kind"] == "leaderboard":
        _split_corrected(document)
        _split_tradeoffs(document)
    return document | {"format_version": 2, "method": _method(stored)}


def _method(stored: Document) -> int | None:
    """The first release stored no `code`; the second stored null outside a study."""
    return 1 if stored.get("code", "") in (None, _FINGERPRINTS[stored["kind"]]) else None


def _with_later_fields(stored: Document) -> Document:
    """Give the first release's results the fields that the second added."""
    document = dict(stored)
    if "provenance" in stored:
        notes = stored["provenance"]["notes"]
        topics = ["reading" if str(note).startswith(_READING_NOTES) else "limit" for note in notes]
        document["provenance"] = {"topics": topics} | stored["provenance"]
    if stored["kind"] == "leaderboard":
        absent = dict.fromkeys(["leader", "hidden", "agreement", "correction", "tradeoffs"])
        data = {"guard": None, "some_pass_fail": False, "score_name": None, "is_mean": True}
        top = {"top_p": None, "top_verified": None}
        document = absent | document
        document["data"] = data | stored["data"]
        document["alternatives"] = [top | each for each in stored["alternatives"]]
    if stored["kind"] == "comparison":
        document["missing"] = stored["missing"] | {"repeats_not_run": 0}
    if stored["kind"] == "validation":
        document = {"experiments": {}} | document
        document["cases"] = [{"worst_case": {}} | case for case in stored["cases"]]
    return document


def _group_by_section(ranking: Document) -> None:
    alternatives, shift = ranking.pop("alternatives"), ranking.pop("rank_shift")
    alternatives = [each | {"hidden_pairs": None} for each in alternatives]
    tried = {"alternatives": alternatives, "rank_shift": shift}
    ranking["robustness"] = tried if alternatives else None
    ranking["leader"] = ranking["leader"] and ranking["leader"] | {"expected": None}
    search = {key: ranking.pop(key) for key in ("hidden", "breakdowns")}
    ranking["search"] = search if any(search.values()) else None
    ranking["cautions"] = {"found": ranking["cautions"]}


def _ranking_before_the_unseen_unit(ranking: Document) -> None:
    """Method 1 had no sign test, kept no limits, and took Gaffke's test only on skewed scores."""
    blank = [None] * len(ranking["pairs"]["a"])
    signs = "wins", "losses", "p_sign_adjusted", "usually"
    ranking["pairs"] = ranking["pairs"] | dict.fromkeys(signs, blank)
    for section, key in (("featured", "overall"), ("pairing", "pair")):
        if record := ranking.get(section):
            ranking[section] = record | {key: record[key] | dict.fromkeys(signs)}
    if guard := ranking["data"].get("guard"):
        taken = {"kind": "skew_guard", "value": guard["skewness"]}
        ranking["cautions"] = {"found": [*ranking["cautions"]["found"], taken]}
        limits = {"source": guard["source"], "lowest": [], "highest": []}
        ranking["data"] = ranking["data"] | {"guard": limits}


def _gate_before_the_unseen_unit(gate: Document) -> None:
    for side in ("baseline", "candidate"):
        gate[side] = gate[side] | {"lowest": None, "highest": None}
    gate["data"] = dict(gate["data"])
    gate["data"]["allows_unseen"] = gate["data"].pop("skew_guarded")
    gate |= {"signs": None, "loss": gate["loss"] | {"worst": None}}


def _name_the_clusters(document: Document) -> None:
    data, column = document["data"], document.get("cluster") or document["reading"].get("cluster")
    noun = "problem" if column == "rewardbench" else unit_noun(column or "")
    is_clustered = data.get("clustered") or data.get("clustering", "none") != "none"
    document["data"] = data | {"cluster_noun": noun if is_clustered else None}


def _group_battles(battles: Document) -> None:
    """Format 1 also gave battles the fields of a leaderboard of scores, with nothing in them."""
    for key in ("excluded", "gaps", "pairing", "panels", "mixer"):
        del battles[key]
    sample = "noun", "examples", "units", "effective_units", "df", "clustering"
    battles["data"] = {key: battles["data"][key] for key in sample}
    battles["has_shares"] = False
    battles["fit"] = {key: battles.pop(key) for key in ("meetings", "calibration")}
    battles["style"] = {"effects": battles.pop("effects")}
    battles["unrated"] = {"models": battles["unrated"]} if battles["unrated"] else None


def _ensemble_by_section(stored: Document) -> Document:
    document = dict(stored)
    variants, tail, certificate = map(document.pop, ("variants", "tail", "certificate"))
    tried, aggregators = document.pop("panels"), document.pop("aggregators")
    chosen = {"sampled": document.pop("panels_sampled"), "recommended": document.pop("recommended")}
    if stored["data"]["anchors"]:
        document["anchors"] = {"tried": variants}
        document["guarantees"] = {"tail": tail, "certificate": certificate}
    if tried:
        # The first release did not test a panel's extra error, so that has no interval.
        whole = tried[-1]["common_mode"]
        document["panels"] = chosen | {
            key: [{"extra_error": {"value": row["common_mode"] - whole}} | row for row in rows]
            for key, rows in {"aggregators": aggregators, "tried": tried}.items()
        }
    breaches = document.pop("breaches")
    return document | {"assumptions": {"breaches": breaches}}


def _split_corrected(board: Document) -> None:
    """Format 1 held all that the labels add under `correction`."""
    if not (found := board.pop("correction")):
        return
    sample, systems = dict(found), [dict(own) for own in found["systems"]]
    _, favours, plan, rehearsal = map(sample.pop, ("systems", "favours", "plan", "rehearsal"))
    judge_alone, unlike = [own["uncorrected"] for own in systems], sample["unlike_sample"]
    board["labelled_sample"] = sample | {
        "most_strata": None,
        "labelled": [own.pop("labelled") for own in systems],
        "unlike_sample": unlike and unlike | {"overall_mean": judge_alone[unlike["system"]]},
    }
    board["judge_bias"] = {"systems": systems, "favours": favours}
    board["more_labels"] = plan and plan | {key: board["featured"]["overall"][key] for key in "ab"}
    board["rehearsal"] = rehearsal and rehearsal | {"judge_alone": judge_alone}


def _split_tradeoffs(board: Document) -> None:
    if found := board.pop("tradeoffs"):
        board["cost"] = found["frontier"] and found["frontier"] | {"guard": None}
        further = [metric | {"guard": None} for metric in found["metrics"]]
        board["metrics"] = {"further": further} if further else None
