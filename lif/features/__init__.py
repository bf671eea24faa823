"""From an image to arrays: detectors say where to look, and descriptors what is there."""

from lif.features import descriptors, detectors
