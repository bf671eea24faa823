"""The report's page: one HTML file, with its pictures inside."""

import base64
import io
from collections.abc import Mapping
from typing import Any

import jinja2
import pandas as pd
from PIL import Image

from lif._runtime.parallel import parallel_map
from lif.datasets import Dataset
from lif.evaluation.results import Result
from lif.plots import labels
from lif.plots.classes import FEW
from lif.plots.tables import confusions, largest, tests
from lif.workbench.answer import Answer
from lif.workbench.glossary import glossary

MOST_ERRORS = 1000  # misclassified files on the page; errors.csv has them all
MOST_CLASSES = 150  # with more, the confusion matrix is a picture only
THUMBNAIL = 160  # pixels


def misclassified(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each image and wrong class that it was given, from a method's `tests`.

    An image is `possibly_mislabelled` if it was tested more than once, and was always given a
    wrong class. Those come first, and then the most confident errors.
    """
    by_image = rows.assign(mistaken=~rows.right & (rows.predicted != "")).groupby("image")
    tested = by_image.mistaken.transform("size")
    always = by_image.mistaken.transform("all") & (tested > 1)
    wrong = rows.assign(tests=tested, possibly_mislabelled=always)[~rows.right]
    errors = wrong.groupby(["image", "path", "class", "predicted"], sort=False).agg(
        times=("tests", "size"),
        tests=("tests", "first"),
        margin=("margin", "max"),
        possibly_mislabelled=("possibly_mislabelled", "first"),
    )
    return errors.reset_index().sort_values("possibly_mislabelled", ascending=False, kind="stable")


def page(result: Result, data: Dataset, answer: Answer, errors: pd.DataFrame, **parts: Any) -> str:
    """Return the page. `errors` are `misclassified`, and `parts` go to the template as they are."""
    best, methods = answer.best, labels.methods(result.summary)
    counts = confusions(tests(result, best.method))
    mistakes = errors.groupby(["class", "predicted"]).times.sum()
    mistakes = mistakes.sort_values(ascending=False, kind="stable").reset_index()
    classes = largest(result.per_class[result.per_class.method == best.method])
    classes = classes.merge(mistakes.drop_duplicates("class"), how="left")
    classes["tests"] = classes["class"].map(counts.sum(axis=1))
    summary = result.summary.sort_values(["labelled", "f_measure"], ascending=False, kind="stable")

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("lif.workbench", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    templates.filters["records"] = lambda table: table.to_dict("records")
    return templates.get_template("report.html").render(
        title=labels.dataset_title(best.dataset, result),
        labelled_set=labels.labelled_set(best.dataset, best.labelled, result),
        tested_on=labels.TESTS[result.protocols[best.dataset]],
        rendered=result.rendered,
        answer=answer,
        label=methods.label.to_dict(),
        summary=summary,
        classes=classes.sort_values("f_measure", kind="stable"),
        number={name: i for i, name in enumerate(counts.columns)},
        matrix=counts if len(counts.columns) <= MOST_CLASSES else None,
        few_classes=len(counts.columns) <= FEW,
        mistakes=mistakes,
        errors=errors,
        cards=_cards(errors, data),
        glossary=glossary(methods),
        **parts,
    )


def _cards(errors: pd.DataFrame, data: Dataset) -> list[Mapping[str, Any]]:
    """Return the files to picture. If there are too many, the confusions take turns."""
    turn = errors.groupby(["class", "predicted"]).cumcount()
    in_turns = errors.image[turn.sort_values(kind="stable").index]
    chosen = errors[errors.image.isin(in_turns.drop_duplicates().head(MOST_ERRORS))]

    def thumbnail(image: int) -> bytes:
        small = Image.fromarray(data.image(image))
        small.thumbnail((THUMBNAIL, THUMBNAIL))
        small.save(file := io.BytesIO(), "JPEG", quality=70)
        return file.getvalue()

    by_image: dict[int, list[dict[str, Any]]] = {}
    for error in chosen.to_dict("records"):
        by_image.setdefault(error["image"], []).append(error)
    pictures = parallel_map(thumbnail, list(by_image), local=True)
    return [
        rows[0] | {"picture": picture, "errors": rows}
        for rows, picture in zip(by_image.values(), pictures, strict=True)
    ]
