"""What the leaderboard's sections call things when they speak of votes."""

from dataclasses import dataclass

from truescore.kinds.battles.results import BattleResults
from truescore.kinds.leaderboard.results import Alternative
from truescore.kinds.leaderboard.view import RankingView, Terms
from truescore.render.labels import labels_in
from truescore.render.numbers import Scale, count

_WHOLE_POINTS_FROM = 5  # a smaller error needs a decimal


@dataclass(frozen=True)
class BattleView(RankingView):
    results: BattleResults

    def units(self, column: str) -> str:
        """'13 prompts', or '13 clusters by topic' where the column's name is no known noun."""
        units = next(each.units for each in self.results.groupings if each.column == column)
        noun = column.casefold().removesuffix("_id")
        if noun in labels_in("battles")["grouping_nouns"]:
            return count(units, noun)
        return count(units, "cluster") + ("" if noun == "cluster" else f" by {column}")

    def choice(self, row: Alternative) -> str:
        return self._worded(row, "choices") or super().choice(row)

    def with_choice(self, row: Alternative) -> str:
        return self._worded(row, "with_choice") or super().with_choice(row)

    def topic(self, row: Alternative) -> str:
        topics = labels_in("battles")["topic"]
        return str(
            topics.get(row.value if row.choice == "covariate" else row.choice) or super().topic(row)
        )

    def _worded(self, row: Alternative, form: str) -> str | None:
        words: dict[str, str] = labels_in("battles")[form]
        if row.choice == "clusters":
            return words["clusters"].format(self.units(row.value)) if row.value else words["votes"]
        return words.get(row.value)


def battle_view(results: BattleResults, noun: str | None = None) -> BattleView:
    words, settings = labels_in("battles"), results.settings
    precise = min(row.se for row in results.leaderboard) < _WHOLE_POINTS_FROM
    scale = Scale(percent=False, digits=int(precise), alpha=settings.alpha, unit="points")
    intervals = words["intervals"].format(scale.level)
    terms = Terms(
        scale=scale,
        noun=("rated " if results.unrated else "") + (noun or results.data.noun),
        score=words["score"],
        score_intervals=intervals,
        gap_intervals=intervals,
        test=words["test"],
        test_in_full=words["test_in_full"],
        correction=labels_in("leaderboard")["correction"][settings.correction],
        examples=f"{results.data.examples:,} votes",
        unit="cluster" if results.cluster else "vote",
        score_title="Rating",
        example="vote",
        subset="category",
        subsets="categories",
    )
    return BattleView(results, terms)
