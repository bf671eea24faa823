"""The `lif` command. It only parses arguments; each command imports what it needs."""

import os
import sys
import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import lif
from lif._runtime.locations import CHECKOUT, cache_folder, runs_folder
from lif.errors import LifError, sizes

app = typer.Typer(
    help="Which local image feature recognises object classes best?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Folder = Annotated[
    str, Argument(help="class/image or class/object/image; or eth80, caltech101, demo.")
]
Features = Annotated[
    str, Option(help="Names, sums (sift+cmi) or module:function, with commas between.")
]
Classifier = Annotated[str, Option(help="nbnn (equation 4), squared, or local (Local NBNN).")]
Detector = Annotated[
    str | None,
    Option(help="hessian-laplace, grid, sift, akaze, harris-laplace or module:function."),
]
Mirror = Annotated[bool, Option("--mirror", help="Describe each image's mirror image too.")]
Index = Annotated[str | None, Option(help="A FAISS index-factory string, for approximate search.")]
Scheduler = Annotated[str, Option(metavar="ADDRESS", help="Work on this Dask scheduler's cluster.")]


def _say(text: str) -> None:
    if text:
        print(text, file=sys.stderr, flush=True)


@app.command()
def reproduce(
    notebooks: Annotated[
        list[str] | None, Argument(help="Numbers, names or paths; all by default.")
    ] = None,
    demo: Annotated[bool, Option("--demo", help="Use the rendered demo set: no download.")] = False,
    out: Annotated[Path | None, Option(help="By default runs/demo or runs/paper.")] = None,
    publish: Annotated[
        bool, Option("--publish", help="Rewrite the checkout's results and figures.")
    ] = False,
    scheduler: Scheduler = "",
) -> None:
    """Run the notebooks, and print their tables."""
    from lif._publishing import publish as publishing
    from lif._publishing import reproduce as running

    chosen, start = running.find(notebooks or []), time.time() - 1
    if not publish:
        out = out or runs_folder() / ("demo" if demo else "paper")
        running.run(chosen, out, scheduler=scheduler, **({"dataset": "demo"} if demo else {}))
        print(running.tables(out, start))
    elif demo or out or not CHECKOUT:
        raise LifError("--publish needs a checkout and the full datasets, and takes no --out")
    else:
        publishing.publish(out := CHECKOUT, chosen, scheduler)
        print(running.tables(out / "data", start))
    if demo:
        print("\nThese scores are on rendered demo images; they are not the paper's.")
    print(f"\nFigures: {out / 'figures'}\nNotebooks: {out / 'notebooks'}")


@app.command()
def download(names: Annotated[list[str], Argument(help="eth80, caltech101 or both.")]) -> None:
    """Fetch the paper's datasets into LIF_DATA."""
    for name in names:
        print(f"{name} is in {lif.datasets.download(name)}")


@app.command()
def evaluate(
    folder: Folder,
    out: Annotated[Path, Option(help="The folder for tables, figures and report.html.")],
    features: Annotated[
        str,
        Option(help="Names, sums (sift+cmi), module:function or stored features, with commas."),
    ] = "sift,surf,dense",
    test: Annotated[str | None, Option(help="A fixed folder of test images.")] = None,
    labelled: Annotated[
        str | None,
        Option(help="Objects or images a class: 5,10. By default 3/4 of the smallest class."),
    ] = None,
    by: Annotated[
        str, Option(help="object keeps an object's views on one side; image does not.")
    ] = "object",
    trials: Annotated[int, Option(help="Splits of each size.")] = 10,
    seed: Annotated[int, Option(help="Of the splits.")] = 0,
    classifier: Classifier = "nbnn",
    detector: Detector = None,
    mirror: Mirror = False,
    index: Index = None,
    scheduler: Scheduler = "",
) -> None:
    """Compare features on a folder of images, and write a report."""
    from lif.workbench.jobs import Method, evaluate_folder

    method = Method(features, classifier, detector, mirror, index)
    counts = None if labelled is None else sizes("--labelled", labelled)
    with lif.cluster(scheduler):
        summary = evaluate_folder(folder, out, method, test, counts, by, trials, seed, _say)
    columns = ["features", "labelled", "f_measure", "ci_low", "ci_high", "accuracy"]
    print(summary[columns].to_string(index=False, float_format="%.3f"))


@app.command()
def classify(
    folder: Folder,
    images: Annotated[list[Path], Argument(help="Image files, or folders of them.")],
    features: Annotated[
        str | None, Option(help="One name or sum. By default the best that needs no download.")
    ] = None,
    classifier: Classifier = "local",
    detector: Detector = None,
    mirror: Mirror = False,
    index: Index = None,
    scheduler: Scheduler = "",
) -> None:
    """Label new images from a labelled folder, and print CSV."""
    from lif._runtime.tables import csv
    from lif.workbench.jobs import DEFAULT_FEATURES, Method

    method = Method(features or DEFAULT_FEATURES, classifier, detector, mirror, index)
    with lif.cluster(scheduler):
        table = lif.classify(lif.datasets.load(folder), lif.datasets.loose(images), method, _say)
    sys.stdout.buffer.write(csv(table).encode())


@app.command()
def export(
    folder: Folder,
    out: Annotated[Path, Option(help="The folder to write to.")],
    features: Annotated[
        str, Option(help="Names or module:function, with commas between.")
    ] = "sift",
    oxford: Annotated[
        bool, Option("--oxford", help="Oxford's text format instead of .npz.")
    ] = False,
    detector: Detector = None,
) -> None:
    """Write a folder's features to files."""
    from lif.workbench.jobs import Method, export_folder

    print(*export_folder(folder, out, Method(features, detector=detector), oxford), sep="\n")


@app.command()
def notebooks(folder: Annotated[Path, Argument()] = Path("notebooks")) -> None:
    """Put editable copies of the notebooks into a folder."""
    from lif._publishing.lab import copy_notebooks

    print(*copy_notebooks(folder), sep="\n")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(
    context: typer.Context,
    folder: Annotated[Path, Option(help="Where your copies are kept.")] = Path("my-notebooks"),
) -> None:
    """Open your own copies of the notebooks in JupyterLab, which gets any other options."""
    from lif._publishing.lab import copy_notebooks, launch

    new = copy_notebooks(folder, keep=True)
    _say(f"Your notebooks are in {folder.absolute()}; {len(new)} are new copies.")
    launch(folder, context.args)


@app.command()
def cache(
    clear: Annotated[bool, Option("--clear", help="Delete it, and nothing else.")] = False,
) -> None:
    """Show where the cache is and how large."""
    from lif._runtime import cache

    if clear:
        cache.clear()
    print(f"{cache_folder()}: {cache.size() / 1e6:,.1f} MB")


@app.command()
def fit() -> None:
    """Refit the descriptors' PCA and scaling."""
    from lif.features.fitting import refit

    print(*refit(), sep="\n")


def main() -> None:
    """Run the command; a user's error is one message and a non-zero exit."""
    sys.path.append(str(Path.cwd()))  # for module:function
    try:
        app()
    except SystemExit as exit:
        if exit.code == 130:  # Ctrl-C; a task's thread may have far to go, and holds nothing
            os._exit(130)
        raise
    except LifError as error:
        sys.exit(f"lif: {error}")
    except OSError as error:
        sys.exit(f"lif: {error.filename or 'a file operation failed'}: {error.strerror or error}")
