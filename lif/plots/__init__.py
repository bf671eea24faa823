"""Figures: results or images in, a matplotlib `Figure` out."""

from lif.plots.pictures import errors, evidence, gallery, matches, patches, regions
from lif.plots.scores import (
    class_table,
    complements,
    confusion,
    curves,
    differences,
    per_class,
    ranking,
    trade_off,
)
from lif.plots.style import png, save, shown
