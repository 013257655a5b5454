"""How a field says that the grader failed, whether it is a table's column or lies in a log."""

import re
from functools import lru_cache

from truescore.inputs.tables.column_names import leaf, words
from truescore.inputs.tables.scores import is_false_or_blank

_GRADER = "(grader|grading|judge|judging|scorer|scoring|evaluator)"
_ERROR_FIELD = re.compile(
    rf"(^|_)({_GRADER}_errors|({_GRADER}|eval|evaluation)_(error|err|failed|failure|exception"
    r"|timeout))(_(message|msg|type|code))?$"
)
_STATUS_FIELD = re.compile(rf"(^|_){_GRADER}_status$")
# "Failed" is not among these, since a grader says that of a wrong answer too.
_BAD_STATUS = re.compile(r"(^|_)(error|errored|exception|crashed|timeout|timed_out)(_|$)")
_GRADER_FAILED = re.compile(
    r"(^|_)(grader|grading|scorer|scoring|judge)_(\w+_)?"
    r"(error|failed|failure|crashed|exception|timeout|timed_out)(_|$)"
)
_REMARK_FIELDS = ("error", "status", "error_message", "error_type")
# With HTTP's codes. Any other number in such a field is a distance from the truth, or a setting.
FLAGS = (0, 1, *range(400, 600))
# Inspect's older versions mark a failed grading as incorrect, and tell only in the explanation.
NO_GRADE_FOUND = "Grade not found in model output"


def is_grader_error(name: str) -> bool:
    """However deep the field lies: `grader_error`, or `result.grader.error`."""
    # Inside a grader's record, these list what was wrong with the answer.
    return bool(_ERROR_FIELD.search(words(name))) and leaf(name) not in ("failed", "errors")


def says_grader_failed(text: str) -> bool:
    return bool(_GRADER_FAILED.search(words(text)))


@lru_cache(maxsize=4096)
def may_mark_failure(name: str) -> bool:
    plain = words(name)
    is_remark = leaf(name) in _REMARK_FIELDS or plain.endswith("explanation")
    return is_remark or is_grader_error(name) or bool(_STATUS_FIELD.search(plain))


def marks_failure(name: str, text: str) -> bool:
    """Whether a field of which `may_mark_failure` holds says so with this value."""
    if is_grader_error(name):
        return has_content(text)
    if _STATUS_FIELD.search(words(name)):
        return bool(_BAD_STATUS.search(words(text)))
    return says_grader_failed(text) if leaf(name) in _REMARK_FIELDS else NO_GRADE_FOUND in text


def has_content(text: str) -> bool:
    """Whether a field for errors holds one."""
    return not is_false_or_blank(text) and text.casefold() not in ("ok", "{}", "[]")


def records_failure(record: object, path: str = "") -> bool:
    """Whether a field at any depth of a log's record says that the grader failed."""
    if isinstance(record, dict):
        return any(records_failure(value, f"{path}.{key}") for key, value in record.items())
    if isinstance(record, list):
        return any(records_failure(value, path) for value in record)
    return (
        may_mark_failure(path)
        and (isinstance(record, str) or record in FLAGS)
        and marks_failure(path, str(record))
    )
