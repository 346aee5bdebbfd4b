"""Speed and memory measurements. docs/results.md has their figures."""
