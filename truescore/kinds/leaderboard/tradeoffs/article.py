"""What further metrics and cost add to the leaderboard's article."""

from dataclasses import replace
from functools import partial

from truescore.kinds.leaderboard.additions import Additions
from truescore.kinds.leaderboard.tradeoffs import findings, tables
from truescore.kinds.leaderboard.tradeoffs.figures import frontier_plot
from truescore.kinds.leaderboard.tradeoffs.results import Frontier, Metric
from truescore.kinds.leaderboard.tradeoffs.scales import cost_scale
from truescore.kinds.leaderboard.view import View
from truescore.render.tables.model import Table
from truescore.render.terminal import as_text


def make_additions(view: View) -> Additions | None:
    if (found := view.results.tradeoffs) is None:
        return None
    added = _of_metrics(view, found.metrics) if found.metrics else Additions()
    return _with_cost(added, view, found.frontier) if found.frontier else added


def _of_metrics(view: View, metrics: list[Metric]) -> Additions:
    section, table = findings.metrics_section(view, metrics), tables.metrics_table(view, metrics)
    beaten = [each for each in section.leaders if each.case == "beaten"]
    fewer, undirected = (
        findings.on_fewer_examples(view, metrics),
        findings.undirected_costs(view, metrics),
    )
    means = [replace(each, title=each.group, group="") for each in table.columns[1::3]]
    return Additions(
        tables={"metrics": table},
        headlines=[findings.MetricsDisagree(each) for each in beaten[:1]],
        warnings=undirected,
        sections=[section],
        limits=fewer,
        methods=[findings.MetricsMethod()],
        terminal=as_text(Table(table.data, [table.columns[0], *means], table.ranks)),
        set_aside=[
            *(
                f"Warning: {each.metric} is ranked highest first; for the reverse, pass "
                f"--metric {each.metric}:lower."
                for each in undirected
            ),
            *(f"Blank: {m.metric} is on the {m.examples} examples that all have." for m in fewer),
        ],
    )


def _with_cost(added: Additions, view: View, frontier: Frontier) -> Additions:
    section, table = findings.cost_section(view, frontier), tables.frontier_table(view, frontier)
    worth, costs = section.worth, cost_scale(frontier, view.scale.alpha)
    choice = worth.cheaper.name if worth.cheaper else worth.leader
    line = f"The cheapest that is not distinguishably worse than the leader: {choice}"
    if worth.cheaper and worth.cheaper.is_worse_alone:
        line += " (tested alone, it is worse)"
    if worth.cheaper and worth.cheaper.largest_loss:
        line += f", which may be worse by up to {worth.cheaper.largest_loss}"
    values = {f"cost:{view.judge(j)}": costs.score(cost) for j, cost in enumerate(frontier.cost)}
    return replace(
        added,
        tables={**added.tables, "frontier": table},
        figures={"frontier": partial(frontier_plot, view, frontier)},
        values={"cheapest_as_good": choice, **values},
        headlines=[*added.headlines, worth],
        sections=[section, *added.sections],
        limits=[findings.CostLimits(worth.cheaper), *added.limits],
        methods=[findings.CostMethod(frontier.column), *added.methods],
        terminal="\n\n".join(filter(None, [added.terminal, as_text(table), f"{line}."])),
    )
