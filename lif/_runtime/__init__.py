"""What the pipeline runs on: the cache, the parallel map, and where things are."""
