"""A notebook widget: pick an image and a descriptor, and see why it gets its class."""

import base64
from collections.abc import Mapping
from typing import Any

import ipywidgets

from lif import plots
from lif.datasets import Dataset
from lif.errors import LifError
from lif.evaluation.evidence import explain
from lif.features.storage import Features


class Explorer(ipywidgets.VBox):
    """Two menus above the evidence and the matches. Without widgets, the evidence shows."""

    def __init__(self, features: Mapping[str, Features], data: Dataset) -> None:
        self.features, self.data = features, data
        images = [(name, i) for i, name in enumerate(data.names.tolist())]
        self.image = ipywidgets.Dropdown(options=images, description="Image")
        self.descriptor = ipywidgets.Dropdown(options=list(features), description="Descriptor")
        self.verdict = ipywidgets.Label()
        self.pictures = [
            ipywidgets.Image(layout={"align_self": "flex-start", "max_width": "100%"})
            for _ in range(2)
        ]
        super().__init__(
            [ipywidgets.HBox([self.image, self.descriptor]), self.verdict, *self.pictures]
        )
        for menu in (self.image, self.descriptor):
            menu.observe(self._redraw, "value")
        self._redraw()

    def _redraw(self, change: object = None) -> None:
        name, query = self.descriptor.value, self.image.value
        try:
            why = explain(self.features[name], self.data, query)
        except LifError as error:
            verdict, pictures = str(error), [b"", b""]
        else:
            verdict = (
                f"{name} takes {self.data.names[query]} for {why.winner}, then {why.runner_up}."
            )
            pictures = [plots.png(draw(why)) for draw in (plots.evidence, plots.matches)]
        for widget, picture in zip(self.pictures, pictures, strict=True):
            widget.value, widget.layout.display = picture, None if picture else "none"
        self.verdict.value = verdict

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = base64.b64encode(self.pictures[0].value).decode()
        bundle = super()._repr_mimebundle_(**options) | {"text/plain": self.verdict.value}
        return bundle | ({"image/png": still} if still else {})


def explore(features: Mapping[str, Features], data: Dataset) -> Explorer:
    """Return the explorer. Each image is classified with the other objects labelled."""
    return Explorer({name: f for name, f in features.items() if isinstance(f, Features)}, data)
