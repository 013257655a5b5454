"""Say whom a value in a ranking's `results.json` is about."""

from contextlib import suppress

from truescore.kinds.leaderboard.results import RankingResults


def subject_of(saved: RankingResults, place: tuple[str | int, ...]) -> str:
    judge, subset = [row.judge for row in saved.leaderboard], saved.subsets.names
    with suppress(IndexError):
        match place:
            case ("leaderboard", int(j), *_):
                return f"{judge[j]}"
            case ("pairs", _, int(at)):
                return f"{judge[saved.pairs.a[at]]} against {judge[saved.pairs.b[at]]}"
            case ("subsets", "scores", int(j), int(s)):
                return f"{judge[j]} on {subset[s]}"
            case ("featured", "by_subset", _, int(s)):
                return f"{subset[s]}"
            case ("breakdowns", int(at), _, int(s)):
                pair = saved.breakdowns[at]
                return f"{judge[pair.a]} against {judge[pair.b]} on {subset[s]}"
    return ""
