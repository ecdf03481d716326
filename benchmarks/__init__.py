"""Benchmarks over public data. docs/benchmarks.md has their figures."""
