"""Results, with the words and the scale that one page uses for them."""

from dataclasses import dataclass

from truescore.kinds.leaderboard.results import Alternative, LeaderboardResults, RankingResults
from truescore.render.labels import labels_in
from truescore.render.numbers import Scale, whole


@dataclass(frozen=True)
class Terms:
    """What the shared sections call things. Another measure or kind replaces some of them."""

    scale: Scale
    noun: str  # "judge"
    score: str  # completes "The score is ..."
    score_intervals: str  # "95% Wilson intervals"
    gap_intervals: str
    test: str  # completes "p-values are from the ..."
    test_in_full: str  # completes "We compared the pair with ..."
    correction: str  # "Holm’s correction"
    examples: str  # "2,985 examples"
    unit: str  # what is taken as independent: "example" or "cluster"
    score_title: str = "Score"
    measured: str = ""  # for a sentence, if the title in lower case will not do
    test_setting: str = ""  # for the list of settings, if `--test` does not apply
    more_data: str = ""  # follows a planned number of examples
    example: str = "example"
    subset: str = "subset"
    subsets: str = "subsets"


@dataclass(frozen=True)
class RankingView:
    results: RankingResults
    terms: Terms

    @property
    def scale(self) -> Scale:
        return self.terms.scale

    def judge(self, place: int) -> str:
        return self.results.leaderboard[place].judge

    @property
    def measured(self) -> str:
        """The score in a word or two: "accuracy", "mean cost"."""
        data, settings = self.results.data, self.results.settings
        if not data.is_mean:
            return self.terms.measured or self.terms.score_title.lower()
        if data.are_verdicts and not settings.lower_is_better:
            return "accuracy"
        return f"mean {data.score_name or 'score'}"

    def better_of(self, a: int, b: int, gap: float) -> str:
        """`gap` is a's score minus b's."""
        return self.judge(a if (gap > 0) != self.results.settings.lower_is_better else b)

    def choice(self, row: Alternative) -> str:
        """The name of another defensible choice."""
        names = labels_in("leaderboard")["choices"][row.choice]
        return str(names.format(row.value) if isinstance(names, str) else names[row.value])

    def with_choice(self, row: Alternative) -> str:
        """The same, inside a sentence."""
        return str(labels_in("leaderboard")["with_choice"][row.choice][row.value])

    def topic(self, row: Alternative) -> str:
        """What a finding depends on, if this choice changes it."""
        return str(labels_in("leaderboard")["topic"][row.choice])


@dataclass(frozen=True)
class View(RankingView):
    results: LeaderboardResults


def usual_terms(results: LeaderboardResults, noun: str | None = None) -> Terms:
    """For a score that is a weighted mean."""
    words, data, settings = labels_in("leaderboard"), results.data, results.settings
    errors = (row.se for row in results.leaderboard)
    scale = Scale.fitting(errors, percent=data.are_fractions, alpha=settings.alpha)
    weighting = settings.weighting if len(results.subsets.names) > 1 else "pooled"
    mean = "accuracy" if data.are_verdicts and not settings.lower_is_better else "the mean"
    if data.some_pass_fail:
        for_scores, for_gaps = "t_or_wilson", "t_or_bonett_price"
    elif not data.are_verdicts:
        for_scores = for_gaps = "t"
    else:
        plain = data.clustering == "none" and weighting == "pooled"
        for_scores, for_gaps = "wilson" if plain else "effective_wilson", "bonett_price"
    if settings.test == "bootstrap":
        for_gaps = "percentile"
    gap_intervals = words["intervals"][for_gaps].format(scale.level)
    return Terms(
        scale=scale,
        noun=noun or data.noun,
        score=words["score"][weighting].format(mean),
        score_intervals=words["intervals"][for_scores].format(scale.level),
        gap_intervals=words["intervals"]["widened"].format(gap_intervals)
        if data.guard
        else gap_intervals,
        test=words["test"][settings.test],
        test_in_full=words["test_in_full"]["worst-case" if data.guard else settings.test],
        correction=words["correction"][settings.correction],
        examples=f"{whole(data.examples)} examples",
        unit="example" if data.clustering == "none" else "cluster",
    )
