"""The patch tokens of DINOv2 (Oquab et al. 2023) as local features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from lif.features.descriptors import networks
from lif.features.detectors import Grid
from lif.features.histograms import unit
from lif.features.pyramid import rgb, shared
from lif.features.regions import Regions

PATCH = 14  # pixels per token
MEAN, SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255


@dataclass(frozen=True)
class DINOv2:
    """The token at each region's centre, of unit length; radius and angle play no part.

    `model` is a name on the Hugging Face Hub, or a folder, and `revision` is as for `Pretrained`.
    The image is resized to `tokens` x `tokens` patches. The usual regions lie between 2 x 2 tokens,
    and so average them. Each has `context` times the class token added to it; with `patches=False`
    the class token is all, and one region is enough.
    """

    model: str = "facebook/dinov2-small"
    tokens: int = 16
    context: float = 1.0
    revision: str | None = None
    patches: bool = True

    @property
    def detector(self) -> Grid:
        return Grid(self.tokens // 2 if self.patches else 1, (1 / self.tokens,))

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        network = networks.load("AutoModel", self.model, self.revision)
        tokens = _tokens(network, image, self.tokens)
        if not len(regions) or not self.patches:
            return np.repeat(tokens[:1], len(regions), axis=0)
        at = (regions.xy + 0.5) / image.shape[1::-1] * self.tokens - 0.5
        x, y = np.maximum(
            1 - np.abs(at.clip(0, self.tokens - 1).T[..., None] - np.arange(self.tokens)), 0
        )
        weights = (y[:, :, None] * x[:, None]).reshape(len(regions), -1).astype(np.float32)
        return unit(unit(weights @ tokens[1:]) + np.float32(self.context) * tokens[0])

    def provenance(self) -> dict[str, str]:
        return networks.provenance(self.model, self.revision)


@shared
def _tokens(model: Any, image: np.ndarray, tokens: int) -> np.ndarray:
    """Return the class token and then the patch tokens, row by row."""
    import torch

    square = Image.fromarray(rgb(image)).resize((tokens * PATCH,) * 2, Image.Resampling.BICUBIC)
    pixels = torch.from_numpy((np.asarray(square) - MEAN) / SPREAD).permute(2, 0, 1)[None]
    states = networks.run(model, pixels).last_hidden_state[0].cpu().numpy()
    return unit(np.vstack([states[:1], states[-(tokens**2) :]]))  # without any register tokens
