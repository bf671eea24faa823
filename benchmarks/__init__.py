"""lif beside its peers, on the real datasets: `make bench`, or `make bench BENCH="search"`."""
