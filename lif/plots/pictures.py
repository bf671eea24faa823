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
from lif.plots.style import COLOURS, canvas, shown, styled


def _show(axes: Axes, image: np.ndarray, title: str = "") -> None:
    axes.imshow(image)
    axes.set_title(title, fontsize=9)
    axes.autoscale(False)


def _panels(
    count: int, columns: int, inches: float, rendered: bool = False
) -> tuple[Figure, list[Axes]]:
    rows = max(1, -(-count // columns))
    figure = canvas(max(inches * columns, 4), (inches + 0.25) * rows + 0.25, rendered)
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
    picks = picks if len(picks) % per_class else list(np.reshape(picks, (-1, per_class)).T.ravel())
    figure, panels = _panels(len(picks), columns, 1.2, data.rendered)
    for axes, i in zip(panels, picks, strict=False):
        _show(axes, data.image(i), data.labels[i])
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
        _show(axes, image, f"{titles[i] + ': ' if len(titles) else ''}{len(some)} regions")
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
def evidence(why: Evidence) -> Figure:
    """Each region, coloured by how far it favours the winning class over the runner-up."""
    axes = (figure := canvas(5.6, 4.7, why.data.rendered)).subplots()
    axes.set_axis_off()
    _show(axes, why.data.image(why.query), f"{why.data.names[why.query]}: {why.winner}")
    scale = ScalarMappable(CenteredNorm(0, np.abs(why.support).max()), "RdBu")
    order = np.abs(why.support).argsort()
    colours = scale.to_rgba(why.support[order])
    colours[:, 3] = np.linspace(0.3, 1, len(order)) ** 2  # the weak ones fade
    _circles(axes, why.regions(why.query)[order], colours, 1.8)
    label = f"← {why.runner_up}    evidence    {why.winner} →"
    figure.colorbar(scale, ax=axes, shrink=0.7, label=label)
    return figure


@styled
def matches(why: Evidence, count: int = 4) -> Figure:
    """The regions with the most evidence, joined to their neighbours in labelled images."""
    order = np.argsort(-why.support)
    chosen = order[np.sort(np.unique(why.match_image[order], return_index=True)[1])[:count]]
    figure, (query, *others) = _panels(1 + len(chosen), 1 + len(chosen), 2.1, why.data.rendered)
    _show(query, why.data.image(why.query), "query")
    own = why.regions(why.query)
    for axes, i, colour in zip(others, chosen, COLOURS * count, strict=False):
        image = why.match_image[i]
        here, there = own[i : i + 1], why.regions(image)[[why.match_region[i]]]
        _show(axes, why.data.image(image), why.data.names[image])
        _circles(query, here, [colour], 2)
        _circles(axes, there, [colour], 2)
        line = ConnectionPatch(
            here.xy[0], there.xy[0], query.transData, axes.transData, color=colour
        )
        figure.add_artist(line).set_in_layout(False)
    return figure


@styled
def errors(result: Result, data: Dataset, features: str | None = None, count: int = 12) -> Figure:
    """The images that a method got wrong by the widest margins."""
    tests = result.predictions
    name = features or tests.features.iloc[0]
    tests = tests[(tests.features == name) & (tests.labelled == tests.labelled.max())]
    wrong = tests[tests.predicted != tests["class"]].sort_values("margin", ascending=False)
    worst = wrong.drop_duplicates("image").head(count)
    figure, panels = _panels(len(worst), 6, 1.7, result.rendered)
    for axes, (_, row) in zip(panels, worst.iterrows(), strict=False):
        _show(axes, data.image(row.image), f"{row['class']}\ntaken for {row.predicted or '(none)'}")
    verdict = "the most confident errors" if len(worst) else "no errors"
    figure.suptitle(f"{shown(name)}: {verdict}", x=0.01, ha="left")
    return figure
