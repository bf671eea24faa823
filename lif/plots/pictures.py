"""Figures of images: their regions and patches, and why they got their class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.patches import ConnectionPatch

from lif.datasets import Dataset
from lif.evaluation.evidence import Evidence
from lif.evaluation.results import Result
from lif.features.descriptors import OnPatches
from lif.features.regions import Regions
from lif.plots.labels import methods, wrapped
from lif.plots.style import COLOURS, canvas, styled
from lif.plots.tables import tests


def _show(axes: Axes, image: np.ndarray, title: str = "") -> None:
    axes.imshow(image)
    axes.set_anchor("NW")  # leaves a tall image's title the whole panel
    axes.set_title(title, fontsize=9)
    axes.autoscale(False)


def _panels(
    count: int, columns: int, inches: float, rendered: bool = False
) -> tuple[Figure, list[Axes]]:
    rows = max(1, int(np.ceil(count / columns)))
    figure = canvas(max(inches * columns, 4), (inches + 0.35) * rows + 0.25, rendered)
    panels = list(figure.subplots(rows, columns, squeeze=False).ravel())
    for axes in panels:
        axes.set_axis_off()
    return figure, panels


def _circles(axes: Axes, found: Regions, colours: Any, width: float = 0.8) -> None:
    sizes = 2 * found.radius
    axes.add_collection(
        EllipseCollection(
            sizes, sizes, 0, units="xy", offsets=found.xy, offset_transform=axes.transData,
            facecolors="none", edgecolors=colours, linewidths=width,
        )
    )  # fmt: skip


@styled
def gallery(data: Dataset, per_class: int = 1, columns: int = 8) -> Figure:
    """Images of different objects, for each class: Figure 1."""
    picks: list[int] = []
    for label in data.classes[: 4 * columns]:
        objects = np.unique(data.groups[data.labels == label])[:per_class]
        views = [np.flatnonzero(data.groups == name) for name in objects]
        picks += [images[len(images) * 2 // 3] for images in views]
    if len(picks) % per_class == 0:  # a class to a column
        picks = list(np.reshape(picks, (-1, per_class)).T.ravel())
    figure, panels = _panels(len(picks), columns, 1.2, data.rendered)
    for axes, i in zip(panels, picks, strict=False):
        _show(axes, data.image(i), wrapped(data.labels[i], 15, 2))
    return figure


@styled
def regions(
    images: Sequence[np.ndarray],
    found: Sequence[Regions],
    titles: Sequence[str] = (),
    rendered: bool = False,
) -> Figure:
    """Each image with its regions, as circles with a line at their angle."""
    figure, panels = _panels(len(images), min(len(images), 4), 2.6, rendered)
    for i, (axes, image, some) in enumerate(zip(panels, images, found, strict=False)):
        name = f"{wrapped(titles[i], 22, 2)}: " if len(titles) else ""
        _show(axes, image, f"{name}{len(some)} regions")
        _circles(axes, some, "gold", 0.6)
        ends = some.xy + (some.radius * [np.cos(some.angle), np.sin(some.angle)]).T
        axes.add_collection(
            LineCollection(list(np.stack([some.xy, ends], 1)), colors="gold", lw=0.6)
        )
    return figure


@styled
def patches(image: np.ndarray, found: Regions, count: int = 12) -> Figure:
    """The first regions' patches in colour, and normalised as most descriptors see them."""
    figure = canvas(0.8 * count, 1.7)
    for row, colour in zip(figure.subplots(2, count, squeeze=False), (True, False), strict=True):
        for axes in row:
            axes.set_axis_off()
        for axes, patch in zip(
            row, OnPatches(np.asarray, colour)(image, found[:count]), strict=False
        ):
            axes.imshow(patch.astype(np.uint8) if colour else patch, "gray", vmin=-128, vmax=128)
    return figure


@styled
def strip(data: Dataset, images: Sequence[int], titles: Sequence[str]) -> Figure:
    """Some of a dataset's images in a row, each with a title and its file's name."""
    figure, panels = _panels(len(images), len(images), 2.1 if len(images) > 1 else 4, data.rendered)
    for axes, i, title in zip(panels, images, titles, strict=True):
        _show(axes, data.image(i), f"{wrapped(title, 24, 2)}\n{wrapped(data.names[i], 24, 2)}")
    return figure


@styled
def evidence(why: Evidence) -> Figure:
    """Each region, coloured by how far it favours the predicted class over its rival."""
    figure, truth = canvas(6.6, 4.7, why.data.rendered), why.data.labels[why.query]
    axes = figure.subplots()
    axes.set_axis_off()
    _show(axes, why.data.image(why.query), wrapped(why.data.names[why.query], 50, 2))
    strongest = np.abs(why.support).max() or 1
    scale = ScalarMappable(CenteredNorm(0, strongest), "RdBu")
    order = np.abs(why.support).argsort()
    colours = scale.to_rgba(why.support[order])
    colours[:, 3] = np.linspace(0.3, 1, len(order)) ** 2  # the weak ones fade
    _circles(axes, why.regions(why.query)[order], colours, 1.8)

    winner_role = "predicted, and true" if why.winner == truth else "predicted"
    rival_role = "runner-up" if why.rival == why.runner_up else "rival"
    rival_role = "true class" if why.rival == truth else rival_role
    ends = [
        f"for {wrapped(why.rival, 18)}\n({rival_role})",
        "neither",
        f"for {wrapped(why.winner, 18)}\n({winner_role})",
    ]
    bar = figure.colorbar(scale, ax=axes, shrink=0.7)
    bar.set_ticks([-strongest, 0, strongest], labels=ends)
    return figure


@styled
def matches(why: Evidence, count: int = 4) -> Figure:
    """The regions with the most evidence, joined to their neighbours in labelled images."""
    order = np.argsort(-why.support)
    _, first_in_image = np.unique(why.match_image[order], return_index=True)
    chosen = order[np.sort(first_in_image)[:count]]
    images = why.match_image[chosen]
    figure = strip(why.data, [why.query, *images], ["query", *why.data.labels[images]])
    query, *others = figure.axes
    own = why.regions(why.query)
    for axes, i, image, colour in zip(others, chosen, images, COLOURS * count, strict=False):
        here, there = own[i : i + 1], why.regions(image)[[why.match_region[i]]]
        _circles(query, here, [colour], 2)
        _circles(axes, there, [colour], 2)
        line = ConnectionPatch(
            here.xy[0], there.xy[0], query.transData, axes.transData, color=colour
        )
        figure.add_artist(line).set_in_layout(False)
    return figure


@styled
def errors(result: Result, data: Dataset, features: str | None = None, count: int = 12) -> Figure:
    """The images that a method, by default the first, got wrong by the widest margins."""
    rows = tests(result, features)
    worst = rows[~rows.right].drop_duplicates("image").head(count)
    figure, panels = _panels(len(worst), 6, 1.7, result.rendered)
    for axes, (_, row) in zip(panels, worst.iterrows(), strict=False):
        outcome = f"taken for {row.predicted}" if row.predicted else "unclassified"
        title = f"{wrapped(row['class'], 21, 2)}\n{wrapped(outcome, 21, 2)}"
        _show(axes, data.image(row.image), title)
    label = wrapped(methods(result.summary).label[rows.method.iloc[0]], 60, 1)
    verdict = "the most confident errors" if len(worst) else "no errors"
    figure.suptitle(f"{label}: {verdict}", x=0.01, ha="left")
    return figure
