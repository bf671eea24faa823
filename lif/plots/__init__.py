"""Figures: results or images in, a matplotlib `Figure` out."""

from lif.plots.carry_over import carry_over
from lif.plots.classes import class_table, confusion, per_class
from lif.plots.labels import shown
from lif.plots.pictures import errors, evidence, gallery, matches, patches, regions, strip
from lif.plots.scores import complements, curves, differences, ranking, trade_off
from lif.plots.studies import false_positives, sweep, with_masks
from lif.plots.style import png, save
