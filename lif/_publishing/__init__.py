"""Running the notebooks, and rewriting the checkout's results."""
