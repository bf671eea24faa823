"""The demo set: a small rendered stand-in for ETH-80."""
