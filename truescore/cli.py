"""The `truescore` command. Each command imports what it needs, so that --help is instant."""

import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from truescore.errors import InputError
from truescore.progress import notice
from truescore.version import __version__

if TYPE_CHECKING:
    from truescore.results import EnsembleResults, LeaderboardResults

app = typer.Typer(
    help="Turn per-example verdicts into a methods article.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _option(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, show_default=False)


Text = str | None
Names = list[str] | None
Data = Annotated[
    list[str], Argument(metavar="DATA...", help="Files, folders or hf://datasets/ORG/NAME.")
]
Out = Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder to write.")]
Studies = Annotated[
    Path, Argument(metavar="[STUDIES]", help="A study's folder, or a folder of them.")
]
DataFolder = Annotated[
    Path | None, Option("--data", metavar="DIR", help="Where local copies of the data are.")
]
Title = Annotated[Text, _option("TEXT", "The article's title.")]
Pdf = Annotated[bool, Option("--pdf", help="Also write each figure as PDF.")]
SheetName = Annotated[Text, _option("NAME", "The sheet of a workbook to read.")]
_PAGE_OPTIONS = ("title", "noun", "pdf")


@app.callback(invoke_without_command=True)
def _root(version: Annotated[bool, Option("--version", help="Show the version.")] = False) -> None:
    if version:
        print(__version__)
        raise typer.Exit


def _leaderboard(
    context: typer.Context,
    data: Data,
    out: Out,
    judge: Annotated[
        Text, _option("COLUMN", "Names the judge. Usual names are recognised.")
    ] = None,
    example: Annotated[Text, _option("COLUMN", "The example's id.")] = None,
    subset: Annotated[Text, _option("COLUMN", "The example's subset, or 'none'.")] = None,
    score: Annotated[Text, _option("COLUMN", "The score; for a harness, METRIC[,FILTER].")] = None,
    cluster: Annotated[
        Text, _option("COLUMN", "Groups related examples; or 'rewardbench', 'none'.")
    ] = None,
    repeat: Annotated[Text, _option("COLUMN", "Tells several tries at one example apart.")] = None,
    include: Annotated[Names, _option("NAME", "Read only this judge. May be repeated.")] = None,
    ignore: Annotated[Names, _option("COLUMN", "Leave this column out. May be repeated.")] = None,
    sheet: SheetName = None,
    weights: Annotated[
        Text, _option("HOW", "pooled (default), macro, rewardbench, or a file.")
    ] = None,
    test: Annotated[Text, _option("NAME", "guarded (default), bootstrap or sign-flip.")] = None,
    correction: Annotated[Text, _option("NAME", "holm (default) or bh.")] = None,
    missing: Annotated[
        Text, _option("HOW", "common (default): shared examples only; or zero.")
    ] = None,
    ties: Annotated[Text, _option("HOW", "half (default) or zero.")] = None,
    pair: Annotated[
        tuple[str, str] | None, _option("A B", "The pair to break out. Default: the top two.")
    ] = None,
    alpha: Annotated[float | None, _option("P", "The error rate. Default: 0.05.")] = None,
    max_tie_rate: Annotated[
        float | None, _option("SHARE", "Exclude a judge with more ties. Default: 0.5.")
    ] = None,
    min_coverage: Annotated[
        float | None, _option("SHARE", "Exclude a judge with fewer examples. Default: 0.9.")
    ] = None,
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="Rank the lowest score first.")
    ] = False,
    chance: Annotated[float | None, _option("SCORE", "What guessing would score.")] = None,
    title: Title = None,
    noun: Annotated[Text, _option("WORD", "What the page calls a judge, such as 'model'.")] = None,
    pdf: Pdf = False,
) -> None:
    """`report` and `init` take the same options."""
    from truescore.api import analyse
    from truescore.publish.scaffold import refuse_existing, write_study

    options = _given(context)
    if context.info_name == "init":
        refuse_existing(out)
    results = analyse(data, **{k: v for k, v in options.items() if k not in _PAGE_OPTIONS})
    if context.info_name == "report":
        _publish(results, out, options)
        return
    _tell(results)
    write_study(out, data, options, results)
    # Building one study alone would drop its neighbours from the site.
    studies = out.parent if len(list(out.parent.glob("*/study.toml"))) > 1 else out
    notice(f"Wrote study.toml and article.md in {out}. Edit them, then run:")
    notice(f"  truescore build {shlex.quote(str(studies))} -o site")


app.command("report", help="Write one article from result files.")(_leaderboard)
app.command("init", help="Write a commented study folder to edit.")(_leaderboard)


@app.command()
def ensemble(
    context: typer.Context,
    data: Annotated[
        list[str], Argument(metavar="DATA", help="A table with a row for each candidate.")
    ],
    out: Out,
    prompt: Annotated[Text, _option("COLUMN", "The prompt's id.")] = None,
    candidate: Annotated[Text, _option("COLUMN", "The candidate's id.")] = None,
    judges: Annotated[Text, _option("GLOB", "The judges' columns. Default: judge_*.")] = None,
    anchor: Annotated[
        Names, _option("COLUMN", "Once or twice, or 'none'. Default: anchor_*.")
    ] = None,
    sheet: SheetName = None,
    calibration: Annotated[Text, _option("HOW", "linear (default), or none.")] = None,
    range: Annotated[
        tuple[float, float] | None, _option("LOW HIGH", "The anchors' scale, for the certificate.")
    ] = None,
    seed: Annotated[
        int | None, _option("N", "Seeds the split and the resampling. Default: 0.")
    ] = None,
    title: Title = None,
    pdf: Pdf = False,
) -> None:
    """Audit a panel of judges that picks the best of K candidates."""
    from truescore.api import audit_ensemble

    options = _given(context)
    results = audit_ensemble(data, **{k: v for k, v in options.items() if k not in _PAGE_OPTIONS})
    _publish(results, out, options)


@app.command()
def build(
    studies: Studies = Path("studies"),
    out: Out = Path("site"),
    data: DataFolder = None,
    refresh: Annotated[
        bool, Option("--refresh", help="Recompute, even where saved results match.")
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Exit 1 if any study's data was out of reach.")
    ] = False,
    base_url: Annotated[
        Text, _option("URL", "The site's address, for its sitemap and link cards.")
    ] = None,
) -> None:
    """Build every study, as one site."""
    from truescore.publish.site import build_site

    failed = build_site(studies, out, data=data, refresh=refresh, base_url=base_url)
    notice(f"Wrote {out / 'index.html'}")
    if strict and failed:
        notice(f"truescore: --strict: the data of {', '.join(failed)} was out of reach.")
        raise typer.Exit(1)


@app.command()
def verify(studies: Studies = Path("studies"), data: DataFolder = None) -> None:
    """Recompute studies, and compare with their saved results."""
    from truescore.publish.study import find_studies
    from truescore.publish.verify import verify_study

    if data is not None and not data.is_dir():
        raise InputError(f"--data {data}: no such folder.")
    outcomes = set()
    for study in find_studies(studies):
        notice(f"Checking {study.name} ...")
        outcome = verify_study(study, data)
        print(f"{study.name}: " + "\n".join(outcome.lines), flush=True)
        outcomes.add(outcome.passed)
    if outcomes - {None} != {True}:  # checking nothing is no pass
        raise typer.Exit(1)


def _given(context: typer.Context) -> dict[str, Any]:
    return {
        key: value
        for key, value in context.params.items()
        if key not in ("data", "out") and value is not False and value not in (None, (), [])
    }


def _tell(results: "LeaderboardResults | EnsembleResults") -> None:
    from truescore.render.terminal import notices

    for line in notices(results):
        notice(line)


def _publish(
    results: "LeaderboardResults | EnsembleResults", out: Path, options: dict[str, Any]
) -> None:
    from truescore.api import write_report
    from truescore.render.terminal import summary

    _tell(results)
    page = write_report(results, out, **{k: v for k, v in options.items() if k in _PAGE_OPTIONS})
    print(summary(results), flush=True)
    notice(f"Wrote {page}")


def main(arguments: list[str] | None = None) -> None:
    # As an exception, a kill still lets a half-swapped site roll back.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(arguments, prog_name="truescore")
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "there is not enough memory for this input. Keep fewer judges or examples."
    except OSError as error:
        message = f"{error.filename or 'the output'}: {error.strerror or error}."
    notice(f"truescore: {message}")
    sys.exit(2)
