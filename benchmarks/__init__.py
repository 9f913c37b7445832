"""Measurements that the docs quote. Run each from the root as `python -m benchmarks.NAME`."""
