"""Builds the published book. Run it as `python -m book._ext`."""
