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

CLASSIFIERS = "nbnn (equation 4), squared, local, bow, vlad, fisher, linear, kernel, auto"
Folder = Annotated[
    str, Argument(help="A folder of classes, or a table of files; or eth80, caltech101, demo.")
]
Pattern = Annotated[
    str | None,
    Option(help="A regular expression whose first group is the class in a file's name."),
]
Exclude = Annotated[
    list[str] | None, Option(metavar="GLOB", help="Files to leave out, such as '*.png'.")
]
PerClass = Annotated[
    int | None, Option(metavar="N", help="Use only N images per class, for a quick look.")
]
White = Annotated[
    float | None, Option(help="The value that is white in images of more than 8 bits.")
]
OneFeatures = Annotated[
    str | None, Option(help="One name, or a sum such as auto+dinov2. By default auto.")
]
OneClassifier = Annotated[str | None, Option(help=f"{CLASSIFIERS}. By default auto.")]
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
        running.run(chosen, out, scheduler=scheduler, **({"dataset": "lif:demo"} if demo else {}))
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
        str | None,
        Option(
            help="Names, name@detector, sums (sift+cmi), hf:MODEL, module:function or stored "
            "features, with commas. By default auto, its main cues, and the baselines."
        ),
    ] = None,
    classifier: Annotated[str | None, Option(help=f"One or several of {CLASSIFIERS}.")] = None,
    test: Annotated[str | None, Option(help="A fixed folder or table of test images.")] = None,
    labelled: Annotated[
        str | None,
        Option(help="Objects or images per class: 5,10. By default 3/4 of the smallest class."),
    ] = None,
    by: Annotated[
        str, Option(help="object keeps an object's views on one side; image does not.")
    ] = "object",
    trials: Annotated[
        int | None,
        Option(help="Splits of each size: 10, or fewer for the default methods on a large set."),
    ] = None,
    seed: Annotated[int, Option(help="Of the splits.")] = 0,
    pattern: Pattern = None,
    exclude: Exclude = None,
    per_class: PerClass = None,
    white: White = None,
    detector: Detector = None,
    mirror: Mirror = False,
    index: Index = None,
    scheduler: Scheduler = "",
) -> None:
    """Compare features and classifiers on your images, and write a report."""
    from lif.workbench.jobs import Methods, evaluate_folder

    methods = Methods(features, classifier, detector, mirror, index)
    layout = {"pattern": pattern, "exclude": exclude, "per_class": per_class, "white": white}
    counts = None if labelled is None else sizes("--labelled", labelled)
    with lif.cluster(scheduler):
        summary = evaluate_folder(
            folder, out, methods, layout, test, counts, by, trials, seed, _say
        )
    summary = summary.assign(ms=(1000 * summary.seconds).map("{:.1f}".format, "ignore"))
    columns = ["features", "detector", "classifier", "labelled", "f_measure", "ci_low", "ci_high"]
    columns += ["accuracy", "dimension", "ms"]
    print(summary[columns].to_string(index=False, float_format="%.3f", na_rep=""))


@app.command()
def train(
    folder: Folder,
    out: Annotated[Path, Option(help="The model's file, such as model.lif.")],
    features: OneFeatures = None,
    classifier: OneClassifier = None,
    pattern: Pattern = None,
    exclude: Exclude = None,
    per_class: PerClass = None,
    white: White = None,
    detector: Detector = None,
    mirror: Mirror = False,
    index: Index = None,
    scheduler: Scheduler = "",
) -> None:
    """Fit a model to labelled images, and save it as one file."""
    from lif._runtime.outputs import Output
    from lif.workbench.jobs import Methods, train_folder

    methods = Methods(features, classifier, detector, mirror, index)
    layout = {"pattern": pattern, "exclude": exclude, "per_class": per_class, "white": white}
    Output(out.parent).check([out.name])
    with lif.cluster(scheduler):
        train_folder(folder, methods, layout, _say).save(out)
    print(out)


@app.command()
def classify(
    source: Annotated[str, Argument(help="A model's file, or a labelled folder or table.")],
    images: Annotated[list[Path], Argument(help="Image files, or folders of them.")],
    features: OneFeatures = None,
    classifier: OneClassifier = None,
    trust: Annotated[str, Option(help="Each module:function that the model may import.")] = "",
    pattern: Pattern = None,
    exclude: Exclude = None,
    per_class: PerClass = None,
    white: White = None,
    detector: Detector = None,
    mirror: Mirror = False,
    index: Index = None,
    scheduler: Scheduler = "",
) -> None:
    """Label new images, and print CSV."""
    from lif._runtime.tables import csv
    from lif.workbench.jobs import Methods, train_folder
    from lif.workbench.model_file import is_model

    methods = Methods(features, classifier, detector, mirror, index)
    layout = {"pattern": pattern, "exclude": exclude, "per_class": per_class, "white": white}
    queries = lif.datasets.loose(images, white)
    _say("\n".join(lif.datasets.selection.summary(queries)))
    if not is_model(Path(source).expanduser()):
        with lif.cluster(scheduler):
            model = train_folder(source, methods, layout | {"without": images}, _say)
    elif methods != Methods() or pattern or exclude or per_class:
        raise LifError(f"{source} is trained already; it takes only --trust and --white")
    else:
        model = lif.load_model(source, trust)
        model.white = white or model.white
    for number, rows in enumerate(model.stream(queries)):
        text = csv(rows)
        sys.stdout.buffer.write((text.partition("\n")[2] if number else text).encode())
        sys.stdout.buffer.flush()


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
    pattern: Pattern = None,
    exclude: Exclude = None,
    per_class: PerClass = None,
    white: White = None,
    detector: Detector = None,
) -> None:
    """Write a dataset's features to files."""
    from lif.workbench.jobs import Methods, export_folder

    layout = {"pattern": pattern, "exclude": exclude, "per_class": per_class, "white": white}
    methods = Methods(features, detector=detector)
    print(*export_folder(folder, out, methods, layout, oxford, _say), sep="\n")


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
def fit(
    names: Annotated[list[str] | None, Argument(help="Descriptors; all by default.")] = None,
) -> None:
    """Fit the descriptors' PCA and scaling to Caltech-101's background images."""
    from lif.features.fitting import refit

    print(*refit(names or ()), sep="\n")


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
