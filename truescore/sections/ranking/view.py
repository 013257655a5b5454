"""A ranking, with the words and the scale that one page uses for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from truescore.core.errors import listing
from truescore.core.units import unit_of_score
from truescore.render.labels import labels_in
from truescore.render.numbers import Scale, count, roughly, whole
from truescore.render.tables.model import Column, Table, text
from truescore.sections import View
from truescore.sections.ranking.alternatives import Alternative, Robustness
from truescore.sections.ranking.changes import describe_changes, subject_of
from truescore.sections.ranking.core import LeaderboardResults, RankingResults, Unseen

LABELLED = 20  # judges that a figure or the matrix can name
_ALL_SHOWN_UP_TO, _SHOWN_OTHERWISE = 200, 50

PairStanding = Literal["distinguishable", "ahead", "undecided"]


@dataclass(frozen=True)
class Terms:
    """What the shared sections call things. Another estimator or kind replaces some of them."""

    scale: Scale
    noun: str  # "judge"
    score: str  # completes "The score is ..."
    score_intervals: str  # "95% Wilson intervals"
    gap_intervals: str
    test: str  # completes "p-values are from the ..."
    test_in_full: str  # completes "We compared the pair with ..."
    correction: str  # "Holm’s correction"
    examples: str  # "2,985 examples"
    unit: str  # what is taken as independent: "example", or a cluster such as "question"
    score_title: str = "Score"
    measured: str = ""  # for a sentence, if the title in lower case will not do
    more_data: str = ""  # follows a planned number of examples
    example: str = "example"
    subset: str = "subset"
    subsets: str = "subsets"


@dataclass(frozen=True)
class FirstPlace:
    """The one answer to "is the first really the best?". Fragile is verified, but not always."""

    case: Literal["verified", "fragile", "open"]
    unless: list[str]  # the other choices that reverse the verdict, each inside a sentence
    instead: tuple[str, list[str]] | None  # a choice under which others lead, and who
    needs: list[str]  # subsets without any one of which the lead is not verified


@dataclass(frozen=True)
class RankingView(View[RankingResults]):
    @cached_property
    def terms(self) -> Terms:
        raise NotImplementedError

    @property
    def scale(self) -> Scale:
        return self.terms.scale

    @property
    def measured(self) -> str:
        """The score in a word or two: "accuracy", "mean cost"."""
        return self.terms.measured or self.terms.score_title.lower()

    @property
    def shown(self) -> int:
        """How many of the top judges the page's tables hold."""
        judges = len(self.results.leaderboard)
        return judges if judges <= _ALL_SHOWN_UP_TO else _SHOWN_OTHERWISE

    @property
    def tells_chosen_pair(self) -> bool:
        """Whether a finding of this kind's own gives the standing of the pair that --pair names."""
        return False

    def judge(self, place: int) -> str:
        return self.results.leaderboard[place].judge

    def table_of_judges(self, data: Mapping[str, Sequence[object]], columns: list[Column]) -> Table:
        """A row for each judge, in the leaderboard's order and after its name."""
        board = self.results.leaderboard
        names = [row.judge for row in board]
        columns = [text(self.terms.noun.capitalize(), names), *columns]
        table = Table({"judge": names, **data}, columns, [row.rank for row in board])
        return table.only(range(self.shown))

    def units_needed(self, examples: float) -> str:
        """Planning supposes more units like these, and not more examples in each."""
        data = self.results.data
        return roughly(examples * data.units / data.examples)

    def better_of(self, a: int, b: int, gap: float) -> str:
        """`gap` is a's score minus b's."""
        return self.judge(a if (gap > 0) != self.results.settings.lower_is_better else b)

    def standing(self, p: float, distinguishable: bool) -> PairStanding:
        """Of a pair, or of a pair on one subset. `p` is unadjusted."""
        if distinguishable:
            return "distinguishable"
        return "ahead" if p <= self.results.settings.alpha else "undecided"

    @property
    def guessed(self) -> Unseen | None:
        """The limits of the scores, if they are a guess that the findings must name."""
        return None

    @cached_property
    def usually_better(self) -> list[int]:
        """The pairs, by position, of which the page says that and no more."""
        return []

    @cached_property
    def first_place(self) -> FirstPlace | None:
        leader, tried = self.results.leader, self.results.find(Robustness)
        if not leader:
            return None
        rows = tried.alternatives if tried else []
        choices = [row for row in rows if row.is_defensible]
        needs = [row.value for row in rows if row.choice == "without" and "verified" in row.changes]
        unless = [self.with_choice(row) for row in choices if "verified" in row.changes]
        other = next((row for row in choices if "leader" in row.changes), None)
        instead = (self.with_choice(other), other.leaders) if other else None
        if not leader.verified:
            return FirstPlace("open", unless, instead, [])
        return FirstPlace("fragile" if unless else "verified", unless, instead, needs)

    def choice(self, row: Alternative) -> str:
        """The name of another defensible choice."""
        names = labels_in("ranking")["choices"][row.choice]
        return str(names.format(row.value) if isinstance(names, str) else names[row.value])

    def with_choice(self, row: Alternative) -> str:
        """The same, inside a sentence."""
        names = labels_in("ranking")["with_choice"][row.choice]
        return str(names.format(row.value) if isinstance(names, str) else names[row.value])

    @property
    def words(self) -> Mapping[str, object]:
        return {
            "t": self.terms,
            "scale": self.scale.for_prose,
            "units_needed": self.units_needed,
            "noun": self.terms.noun,
            "measured": self.measured,
            "board": self.results.leaderboard,
            "first_place": self.first_place,
            "guessed": self.guessed,
            "standing_words": labels_in("ranking")["standings"],
            "standing_marks": labels_in("ranking")["marks"],
        }

    @property
    def for_scripts(self) -> dict[str, object]:
        """The names, and how to write a number, for a tool on the page."""
        return {
            "judges": [row.judge for row in self.results.leaderboard],
            "ranks": [row.rank for row in self.results.leaderboard],
            "subsets": self.results.subsets.names,
            "factor": self.scale.factor,
            "digits": self.scale.digits,
            "direction": -1 if self.results.settings.lower_is_better else 1,
        }

    @property
    def gist(self) -> str:
        return f"{count(len(self.results.leaderboard), self.terms.noun)} on {self.terms.examples}"

    @property
    def contents(self) -> Iterable[str]:
        names = [row.judge for row in self.results.leaderboard]
        yield f"It held {count(len(names), self.terms.noun)}: {listing(names)}."
        subsets = self.results.subsets.names
        yield f"It held {self.terms.examples}{f', in {listing(subsets)}' if subsets[1:] else ''}."

    @property
    def example_options(self) -> Mapping[str, object]:
        leaders = [row.judge for row in self.results.leaderboard[:2]]
        return {"noun": self.terms.noun, "include": leaders[:1], "pair": leaders[1:] and leaders}

    def subject_of(self, place: tuple[str | int, ...]) -> str:
        return subject_of(self.results, place)

    def changes_since(self, saved: RankingResults) -> Iterable[str]:
        return describe_changes(saved, self.results)


@dataclass(frozen=True)
class LeaderboardView(RankingView):
    results: LeaderboardResults

    @cached_property
    def terms(self) -> Terms:
        return usual_terms(self.results, self.credits.noun)

    @property
    def measured(self) -> str:
        data = self.results.data
        if not data.is_mean:
            return super().measured
        if name := self.results.reading.pass_name:
            return name
        if data.are_verdicts and not self.results.settings.lower_is_better:
            return "accuracy"
        return f"mean {data.score_name or 'score'}"

    @property
    def guessed(self) -> Unseen | None:
        guard = self.results.data.guard
        return guard if guard and guard.is_guessed else None

    @cached_property
    def usually_better(self) -> list[int]:
        data, pairs = self.results.data, self.results.pairs
        if data.are_verdicts and not data.guard:
            return []  # to be right more often is to have the better mean: one question
        return [
            at for at, side in enumerate(pairs.usually) if side and not pairs.distinguishable[at]
        ]

    @property
    def gist(self) -> str:
        return f"{super().gist}, {self.results.settings.weighting} score"


def usual_terms(results: LeaderboardResults, noun: str | None = None) -> Terms:
    """For a score that is a weighted mean."""
    words, data, settings = labels_in("ranking"), results.data, results.settings
    errors = (row.se for row in results.leaderboard)
    unit = unit_of_score(data.score_name, settings.unit, are_verdicts=data.are_verdicts)
    scale = Scale.fitting(
        errors,
        percent=data.are_fractions,
        alpha=settings.alpha,
        unit=unit if data.is_mean else None,
    )
    weighting = settings.weighting if len(results.subsets.names) > 1 else "pooled"
    mean = "accuracy" if data.are_verdicts and not settings.lower_is_better else "the mean"
    mean = results.reading.pass_name or mean
    if data.some_pass_fail:
        for_scores, for_gaps = "t_or_wilson", "t_or_bonett_price"
    elif not data.are_verdicts:
        for_scores = for_gaps = "t"
    else:
        plain = data.clustering == "none" and weighting == "pooled"
        for_scores, for_gaps = "wilson" if plain else "effective_wilson", "bonett_price"
    if settings.test == "bootstrap":
        for_gaps = "percentile"
    of_scores, of_gaps = (words["intervals"][x].format(scale.level) for x in (for_scores, for_gaps))
    test: str = settings.test
    if data.guard:
        of_gaps = words["intervals"]["widened"].format(of_gaps)
        if results.predates(2):
            test = "guarded"  # the worst case, too, had a unit of average weight
        elif for_scores != "wilson":
            of_scores = words["intervals"]["widened"].format(of_scores)
    elif test == "guarded":
        test = "without_unseen"
    score = words["score"][weighting].format(mean)
    return Terms(
        scale=scale,
        noun=noun or data.noun,
        score_title=results.reading.pass_name or "Score",
        score=score if mean in score or not results.reading.passes else f"{score}, of {mean}",
        score_intervals=of_scores,
        gap_intervals=of_gaps,
        test=words["test"][settings.test],
        test_in_full=words["test_in_full"][test],
        correction=words["correction"][settings.correction],
        examples=f"{whole(data.examples)} examples",
        unit=data.cluster_noun or "example",
    )
