"""What the ranking's sections call things when they speak of votes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from truescore.core.errors import listing
from truescore.core.groups import CLUSTER, unit_noun
from truescore.render.labels import labels_in
from truescore.render.numbers import Scale, count
from truescore.sections.battles.core import BattleResults
from truescore.sections.battles.unrated import Unrated
from truescore.sections.ranking.alternatives import Alternative
from truescore.sections.ranking.view import RankingView, Terms

_WHOLE_POINTS_FROM = 5  # a smaller error needs a decimal


@dataclass(frozen=True)
class BattleView(RankingView):
    results: BattleResults

    @cached_property
    def terms(self) -> Terms:
        results, words, settings = self.results, labels_in("battles"), self.results.settings
        precise = min(row.se for row in results.leaderboard) < _WHOLE_POINTS_FROM
        scale = Scale(percent=False, digits=int(precise), alpha=settings.alpha, unit="points")
        intervals = words["intervals"].format(scale.level)
        if self.allows_unseen:
            intervals = labels_in("ranking")["intervals"]["widened"].format(intervals)
        noun = self.credits.noun or results.data.noun
        return Terms(
            scale=scale,
            noun=f"rated {noun}" if results.find(Unrated) else noun,
            score=words["score"],
            score_intervals=intervals,
            gap_intervals=intervals,
            test=words["test"],
            test_in_full=words["guarded_test" if self.allows_unseen else "test_in_full"],
            correction=labels_in("ranking")["correction"][settings.correction],
            examples=f"{results.data.examples:,} votes",
            unit=results.data.cluster_noun or "vote",
            score_title="Rating",
            example="vote",
            subset="category",
            subsets="categories",
        )

    @property
    def allows_unseen(self) -> bool:
        """Whether tests and intervals allow for one more cluster, in which a model fails."""
        data = self.results.data
        return data.units < data.examples and not self.results.predates(2)

    @property
    def contents(self) -> Iterable[str]:
        names = [row.judge for row in self.results.leaderboard]
        yield f"It held {self.terms.examples} among {count(len(names), 'model')}: {listing(names)}."

    @property
    def example_options(self) -> Mapping[str, object]:
        cluster = self.results.cluster or next((g.column for g in self.results.groupings), None)
        return {"pair": [self.judge(0), self.judge(1)], "cluster": cluster}

    @property
    def tells_chosen_pair(self) -> bool:
        return bool(self.results.reading.control)

    @cached_property
    def baseline(self) -> str | None:
        """The model that is in every vote, if there is one among several."""
        board, votes = self.results.leaderboard, self.results.data.examples
        return next((row.judge for row in board if row.n == votes), None) if board[2:] else None

    def units(self, column: str) -> str:
        """'13 prompts', or '13 clusters by “q2”' where the column's name is no noun."""
        units = next(each.units for each in self.results.groupings if each.column == column)
        noun = unit_noun(column)
        is_named = noun != CLUSTER or column.casefold().startswith(CLUSTER)
        return count(units, noun) + ("" if is_named else f" by “{column}”")

    def choice(self, row: Alternative) -> str:
        return self._worded(row, "choices") or super().choice(row)

    def with_choice(self, row: Alternative) -> str:
        return self._worded(row, "with_choice") or super().with_choice(row)

    def _worded(self, row: Alternative, form: str) -> str | None:
        words: dict[str, str] = labels_in("battles")[form]
        if row.choice == "clusters":
            return words["clusters"].format(self.units(row.value)) if row.value else words["votes"]
        return words.get(row.value)
