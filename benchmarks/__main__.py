import os
import sys
import tempfile

import lif
from benchmarks import accuracy, extraction, interfaces, scaling, search, workbench
from benchmarks.timing import machine

PARTS = {
    "extraction": extraction.run,
    "extraction-cores": extraction.two_cores,
    "search": search.run,
    "search-cores": search.two_cores,
    "one-thread": search.one_thread,
    "nbnn": search.indexes,
    "index": search.approximate,
    "scaling": scaling.run,
    "interfaces": interfaces.run,
    "classify": workbench.classify,
    "evaluate": workbench.evaluate,
    "growth": workbench.growth,
    "accuracy": accuracy.run,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"no benchmark {unknown.pop()!r}; there are: {', '.join(PARTS)}")
with tempfile.TemporaryDirectory() as cache:
    os.environ["LIF_CACHE"] = cache
    print(machine(), flush=True)
    try:
        for name in sys.argv[1:] or PARTS:
            print(f"\n{name}", flush=True)
            PARTS[name]()
    except lif.LifError as error:
        sys.exit(str(error))
