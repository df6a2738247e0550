"""The measurements behind docs/performance.md and docs/algorithms.md: `python -m benchmarks`."""
