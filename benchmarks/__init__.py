"""Speed, as ratios from one run. `python -m benchmarks` times the calls beside the peers."""
