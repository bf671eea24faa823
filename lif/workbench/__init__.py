"""Whole jobs on anyone's images: evaluating, training, classifying, and what people read."""

from lif.workbench import survey
