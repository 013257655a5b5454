"""What an author adds to the results, and where the page stands in its site."""

from dataclasses import dataclass, field

from truescore.settings import Options


class PublishedScore(Options):
    judge: str
    score: float
    low: float | None = None
    high: float | None = None


class PublishedSubset(Options):
    subset: str
    n: int
    scores: tuple[float, float]  # of the first two published judges


class Published(Options):
    """Another source's figures, to set beside the recomputed ones."""

    credit: str
    scores: tuple[PublishedScore, ...]
    undecided: tuple[tuple[int, int], ...] | None = None  # pairs of published ranks
    subsets: tuple[PublishedSubset, ...] = ()  # those that separate the first two
    excluded: tuple[str, ...] = ()


class Credits(Options):
    """The keys of `study.toml` that change the page but no number."""

    title: str | None = None
    short_title: str | None = None
    noun: str | None = None
    credit: str | None = None
    ground_truth: str | None = None
    local_note: str | None = None
    simulated: bool = False
    authors: tuple[str, ...] = ()
    year: int | None = None
    pdf: bool = False
    published: Published | None = None


@dataclass(frozen=True)
class Neighbour:
    name: str
    title: str
    not_built: str | None = None  # the reason


@dataclass(frozen=True)
class Presentation:
    credits: Credits = field(default_factory=Credits)
    prose: str = ""
    prose_source: str = "article.md"
    study: str | None = None
    site: tuple[Neighbour, ...] = ()
    base_url: str | None = None
    saved: bool = False  # the study keeps results, so `verify` has something to check
