"""Write a table as CSV, Markdown or LaTeX. In each, a user's text stays text."""

import csv
import io
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from truescore.render.tables.model import Column, Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_{}\[\]|#!]")
_MARKDOWN_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "~": "&#126;"}
)
_LATEX = {
    **{special: f"\\{special}" for special in "&%$#_{}"},
    # Braces stop a bracket or star from being read as an argument, and stop ligatures.
    **{special: f"{{{special}}}" for special in "[]*`'"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    "√": r"$\surd$",
    "≤": r"$\le$",
    "λ": r"$\lambda$",
    "†": r"\dag{}",
    "·": r"$\cdot$",
    "…": r"\ldots{}",
    "—": "---",
    "–": "--",
    "’": "'",
    "\u00a0": "~",
}
_PLAIN_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"
_ROWS_A_PAGE, _COLUMNS_A_PAGE = 45, 9


def to_csv(table: Table) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(table.data)
    writer.writerows(zip(*map(_csv_column, table.data.values()), strict=True))
    return out.getvalue()


def _csv_column(values: Sequence[object]) -> Sequence[object]:
    first = next((value for value in values if value is not None), None)
    if isinstance(first, bool):
        return [None if value is None else "true" if value else "false" for value in values]
    if isinstance(first, str):
        return [
            f"'{v}" if isinstance(v, str) and v.startswith(_FORMULA_STARTS) else v for v in values
        ]
    return values


def _with_ranks(table: Table) -> list[Column]:
    ranks = [Column("Rank", list(map(str, table.ranks)))] if table.ranks else []
    return [*ranks, *table.columns]


def to_markdown(table: Table, caption: str) -> str:
    columns = _with_ranks(table)
    rows = [
        [_markdown(column.full_title) for column in columns],
        ["---:" if column.numeric else ":---" for column in columns],
        *zip(*(map(_markdown, column.cells) for column in columns), strict=True),
    ]
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{body}\n{_markdown(caption)}\n" if caption else body


@lru_cache(maxsize=4096)
def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text).translate(_MARKDOWN_ENTITIES)


def to_latex(table: Table, caption: str, label: str) -> str:
    """Needs only booktabs, so a table too long or wide for a page is split into several."""
    columns = _with_ranks(table)
    keys, rest = columns[: 1 + bool(table.ranks)], columns[1 + bool(table.ranks) :]
    step = len(rest) if len(rest) <= _COLUMNS_A_PAGE + 2 else 5
    parts: list[str] = []
    for left in range(0, len(rest), step):
        group = [*keys, *rest[left : left + step]]
        rows = list(zip(*(map(latex_text, column.cells) for column in group), strict=True))
        for top in range(0, max(len(rows), 1), _ROWS_A_PAGE):
            titled = rf"\caption{{{latex_text(caption)}}}\label{{tab:{label}}}" if not parts else ""
            parts.append(_latex_part(group, rows[top : top + _ROWS_A_PAGE], titled))
    return "% Needs \\usepackage{booktabs}.\n" + "\\clearpage\n".join(parts)


def _latex_part(columns: list[Column], rows: Sequence[Sequence[str]], caption: str) -> str:
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\scriptsize\setlength{\tabcolsep}{3pt}",
        caption,
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(map(_latex_heading, columns)) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "".join(f"{line}\n" for line in lines if line)


def _latex_heading(column: Column) -> str:
    lines = textwrap.wrap(
        column.full_title, max(12, *map(len, [*column.cells[:50], ""])), break_long_words=False
    )
    side = "r" if column.numeric else "l"
    return rf"\shortstack[{side}]{{" + r"\\".join(map(latex_text, lines)) + "}"


@lru_cache(maxsize=4096)
def latex_text(text: str) -> str:
    # Two hyphens would otherwise print as a dash.
    return "{}".join("".join(map(_latex_character, part)) for part in re.split("(?<=-)(?=-)", text))


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    accents = unicodedata.normalize("NFD", character)[1:]
    if character in "ßæÆœŒøØłŁ" or (
        character < "\u0180" and accents and accents[0] in _PLAIN_ACCENTS
    ):
        return character
    # pdfLaTeX stops at a character it does not know, so it gets the code point instead.
    return rf"\ifdefined\Umathchar {character}\else{{[U+{ord(character):04X}]}}\fi{{}}"
