"""What promptfoo's results say: which test each belongs to, and whether it was graded."""

import hashlib
import json
import operator
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from truescore.core.errors import InputError

_PROVIDER_ERROR = 2  # promptfoo's ResultFailureReason.ERROR
_STRIPPED = "[prompt stripped]"
# Where no `graderError` flag is kept, these openings of a reason tell of a grader's failure.
_GRADER_FAILED = re.compile(
    r"API (call )?error|Could not extract JSON from|Error parsing output|[\w-]+ produced malformed"
)


@dataclass(frozen=True)
class Result:
    column: int
    row: int  # a test; each repeat has a row of its own
    test: str  # stands for the test's description, variables and assertions
    has_variables: bool
    prompt: str  # as it was sent
    values: dict[str, float | None]
    failure: str | None
    measures: dict[str, float | None]
    group: object  # its value of the key that --cluster names


def parse(result: Any, column: int, row: int, test: Any, cluster: str | None) -> Result:
    variables = {k: v for k, v in (test.get("vars") or {}).items() if not k.startswith("__")}
    content = [test.get("description"), variables, test.get("assert") or []]
    prompt, response = result.get("prompt") or "", result.get("response") or {}
    usage = response.get("tokenUsage") or result.get("tokenUsage") or {}
    milliseconds = result.get("latencyMs")
    return Result(
        column=operator.index(column),
        row=operator.index(row),
        test=hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16],
        has_variables=bool(variables),
        prompt=prompt if isinstance(prompt, str) else prompt.get("raw", ""),
        values=(result.get("namedScores") or {})
        | {"pass": _passed(result), "score": result["score"]},
        failure=_failure(result),
        measures={
            "cost": result.get("cost"),
            "tokens": usage.get("total"),
            "latency": None if milliseconds is None else milliseconds / 1000,
        },
        group=(variables | (test.get("metadata") or {})).get(cluster or ""),
    )


def example_ids(path: Path, results: list[Result]) -> tuple[dict[int, str], bool]:
    """Each row's example, and whether those are only positions.

    Tests are matched by content, so that files and repeats line up. Without their variables, only
    the prompts that were sent tell a repeat from another test.
    """
    tests = {result.row: result.test for result in results}
    bare = Counter(
        {result.row: result.test for result in results if not result.has_variables}.values()
    )
    if max(bare.values(), default=0) < 2:
        return tests, False
    prompts = defaultdict(list)
    for result in results:
        if result.prompt in ("", _STRIPPED):
            raise InputError(
                f"{path}: the tests have neither variables nor prompts, so a test cannot be told "
                "from a repeat. Export again without PROMPTFOO_STRIP_TEST_VARS."
            )
        prompts[result.row].append(result.prompt)
    contents = {row: (tests[row], *prompts[row]) for row in sorted(tests)}
    positions = {content: at for at, content in enumerate(dict.fromkeys(contents.values()), 1)}
    if len(positions) == len(set(tests.values())):
        return tests, False
    return {row: f"test {positions[content]}" for row, content in contents.items()}, True


def _passed(result: Any) -> Any:
    return result.get("success", result.get("pass"))


def _failure(result: Any) -> str | None:
    """`error` will not do, because a failed assertion sets it too."""
    grading = result.get("gradingResult")
    if result.get("failureReason") == _PROVIDER_ERROR or not (
        "failureReason" in result or _passed(result) or grading
    ):
        return "the test ended in an error before it was graded"
    if _grader_failed(grading or {"pass": _passed(result), "reason": result.get("error")}):
        return "the grader failed"
    return None


def _grader_failed(grading: Any) -> bool:
    """In this assertion, or in any of a set."""
    return bool(
        (grading.get("metadata") or {}).get("graderError")
        or (not grading.get("pass") and _GRADER_FAILED.match(grading.get("reason") or ""))
        or any(map(_grader_failed, filter(None, grading.get("componentResults") or [])))
    )
