"""The Jinja environment, and what templates may call."""

import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache
from jinja2.ext import Extension

from truescore.render import memo, numbers, selections
from truescore.render.labels import labels, templates_folder
from truescore.render.tables import ensemble, leaderboard
from truescore.render.tables.formats import latex_text


class _TagLines(Extension):
    """A line that holds only a tag leaves nothing behind.

    Jinja's own `trim_blocks` also eats the newline after a sentence that ends in a tag, and so
    runs sentences together.
    """

    _TAG_LINE = re.compile(r"^[ ]*(\{%(?:(?!%\}).)*?)(-?%\})\n", re.MULTILINE)

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        # The newline moves inside the tag, so that errors keep their line numbers.
        return self._TAG_LINE.sub(r"\1\n\2", source)


class _CompiledTemplates(BytecodeCache):
    def load_bytecode(self, bucket: Bucket) -> None:
        if compiled := memo.recall(bucket.key):
            bucket.bytecode_from_string(compiled)

    def dump_bytecode(self, bucket: Bucket) -> None:
        memo.keep(bucket.key, bucket.bytecode_to_string())


@cache
def template_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(templates_folder()),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=[_TagLines],
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_CompiledTemplates(),
    )
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "allow_nan": False,
        "ensure_ascii": False,
    }
    shared = (
        numbers.fixed,
        numbers.whole,
        numbers.roughly,
        numbers.count,
        numbers.percent,
        latex_text,
    )
    environment.filters |= {function.__name__: function for function in shared}
    helpers = (
        leaderboard.choice_label,
        leaderboard.exclusion_reason,
        leaderboard.expected_count,
        leaderboard.pair_rows,
        leaderboard.rank_span,
        ensemble.best_panels,
        ensemble.interval,
        selections.moved_judges,
        selections.plotted_subsets,
    )
    environment.globals |= {function.__name__: function for function in helpers}
    environment.globals |= {"labels": labels(), "LABELLED": selections.LABELLED}
    environment.tests["remote"] = lambda source: "://" in source
    # Notes on which column is which belong with the provenance; the rest are limits.
    environment.tests["reading_note"] = lambda note: note.startswith(
        ("Columns ", "The score is ", "Each rater")
    )
    return environment
