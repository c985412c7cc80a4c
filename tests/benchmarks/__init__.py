"""Speed as ratios within one run: `python -m tests.benchmarks [CASE...]`. Linux only; use a quiet machine."""
