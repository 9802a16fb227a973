"""Measurements. Run one as `python -m benchmarks.<name>`."""
