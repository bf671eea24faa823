import os
import sys
import tempfile

import lif
from benchmarks import extraction, interfaces, scaling, search
from benchmarks.timing import machine

PARTS = {
    "extraction": extraction.run,
    "extraction-cores": extraction.two_cores,
    "search": search.run,
    "search-cores": search.two_cores,
    "one-thread": search.one_thread,
    "index": search.approximate,
    "scaling": scaling.run,
    "interfaces": interfaces.run,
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
