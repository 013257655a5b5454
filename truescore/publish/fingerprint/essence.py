"""What is left of a piece of code without the parts that decide no number."""

import ast
import re

_WORDS = re.compile(r"[^\W\d_][,.:;]? [^\W\d_]")
_IGNORED_FIELDS = {"annotation", "returns", "type_comment", "type_params", "kind", "ctx"}


def essence(node: object) -> str:
    """Unlike `ast.dump`, this gives the same text on every version of Python."""
    if isinstance(node, list):
        return " ".join(filter(None, map(essence, node)))
    if not isinstance(node, ast.AST):
        return ascii(node)
    if _says_nothing(node):
        return ""
    if isinstance(node, ast.Raise):
        return "raise"
    if _is_wording(node):
        return "words"
    if isinstance(node, ast.JoinedStr):  # some versions add empty parts
        return f"f({essence([part for part in node.values if getattr(part, 'value', 0) != ''])})"
    fields = [
        f"{name}={text}"
        for name, value in sorted(ast.iter_fields(node))
        if name not in _IGNORED_FIELDS and value is not None and (text := essence(value))
    ]
    return f"{type(node).__name__}({' '.join(fields)})"


def is_mere_wording(node: ast.AST) -> bool:
    """Whether the names used inside `node` serve only to word something."""
    return isinstance(node, ast.Raise) or _is_wording(node)


def _says_nothing(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)  # a docstring
    return isinstance(node, ast.Import | ast.ImportFrom | ast.Pass)


def _is_wording(node: ast.AST) -> bool:
    """A string of several words. One word, such as "holm", may be a choice, and counts."""
    if isinstance(node, ast.JoinedStr):
        parts = [part.value if isinstance(part, ast.Constant) else "x" for part in node.values]
        return bool(_WORDS.search("".join(map(str, parts))))
    text = node.value if isinstance(node, ast.Constant) else None
    return isinstance(text, str) and bool(_WORDS.search(text))
