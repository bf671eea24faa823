"""Copies of one photograph: the same file, the same Roboflow stem, or the same picture."""

from lif.datasets.copies.families import grouped, joined
