"""One exact search that serves many splits: an accelerator for `NBNN`, tested against it."""
