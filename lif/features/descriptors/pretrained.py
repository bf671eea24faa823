"""Any vision model of Hugging Face or timm, as a global feature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from lif.features.descriptors import networks
from lif.features.histograms import unit
from lif.features.pyramid import rgb


@dataclass(frozen=True)
class Pretrained:
    """One vector of unit length per image, after the model's own preprocessing.

    A transformer gives its first token and the mean of the others, side by side. A convolutional
    network gives its pooled last layer.

    Parameters
    ----------
    model : str
        A name on the Hugging Face Hub, such as "timm/resnet18.a1_in1k", or a folder.
    revision : str, optional
        A commit or branch on the Hub; by default the main branch.
    """

    model: str
    revision: str | None = None

    def __call__(self, image: np.ndarray) -> np.ndarray:
        return self.batch([image])

    def batch(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """Return (images, d) float32."""
        prepare = networks.load("AutoImageProcessor", self.model, self.revision)
        pictures = [Image.fromarray(rgb(image)) for image in images]
        tensors = [
            prepare(images=picture, return_tensors="pt").pixel_values for picture in pictures
        ]
        if len({tensor.shape for tensor in tensors}) > 1:  # some keep the aspect ratio
            return np.vstack([self(image) for image in images])
        import torch

        network = networks.load("AutoModel", self.model, self.revision)
        outputs = networks.run(network, torch.cat(tensors))
        states = outputs.last_hidden_state.cpu().numpy()
        if states.ndim == 3:
            return unit(np.hstack([unit(states[:, 0]), unit(states[:, 1:].mean(axis=1))]))
        if getattr(outputs, "pooler_output", None) is None:
            return unit(states.mean(axis=(2, 3)))
        return unit(outputs.pooler_output.flatten(1).cpu().numpy())

    def provenance(self) -> dict[str, str]:
        return networks.provenance(self.model, self.revision)
