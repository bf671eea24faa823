"""From features to tables: splits, class scores, F-measures and their intervals."""

from lif.evaluation import protocols
