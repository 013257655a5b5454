"""Templates only word what Python decided."""

import pytest
from jinja2 import Environment, nodes
from support import ROOT

TEMPLATES = sorted((ROOT / "templates").rglob("*.j2"))
LONGEST_LINE = 200
COMPUTING = (nodes.And, nodes.Or, nodes.BinExpr, nodes.Neg, nodes.Slice, nodes.Test)
COMPUTING_FILTERS = {
    *("length", "min", "max", "sum", "abs", "sort", "dictsort", "unique", "groupby", "batch"),
    *("map", "select", "selectattr", "reject", "rejectattr"),
}


def is_decided(condition):
    """A name or attribute, its negation, its being one word, or a question to the page."""
    if isinstance(condition, nodes.Not):
        return is_decided(condition.node)
    if isinstance(condition, nodes.Compare):
        (operand, *more), left = condition.ops, condition.expr
        word = isinstance(operand.expr, nodes.Const) and isinstance(operand.expr.value, str)
        return not more and operand.op == "eq" and word and is_decided(left)
    if isinstance(condition, nodes.Call):
        return getattr(getattr(condition.node, "node", None), "name", "") == "page"
    return isinstance(condition, nodes.Name | nodes.Getattr)


def faults(source):
    tree = Environment().parse(source)
    tests = [node.test for node in tree.find_all((nodes.If, nodes.CondExpr, nodes.For))]
    found = [test for test in tests if test is not None and not is_decided(test)]
    found += tree.find_all(COMPUTING)
    found += [node for node in tree.find_all(nodes.Filter) if node.name in COMPUTING_FILTERS]
    long = [n for n, line in enumerate(source.splitlines(), 1) if len(line) > LONGEST_LINE]
    return sorted({*(node.lineno for node in found), *long})


@pytest.mark.parametrize("path", TEMPLATES, ids=lambda p: f"{p.parent.name}/{p.name}")
def test_a_template_computes_nothing_and_has_no_long_line(path):
    assert faults(path.read_text("utf-8")) == []


@pytest.mark.parametrize(
    "source",
    [
        "{% if a > 1 %}{% endif %}",
        "{{ x if a and b }}",
        "{{ a | length }}",
        "{{ a - 1 }}",
        "x" * 201,
    ],
)
def test_the_check_finds_what_it_forbids(source):
    assert faults(source) == [1]
