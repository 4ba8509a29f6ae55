"""Speed and memory, measured beside plain scikit-learn. Run ``python -m benchmarks --help``."""
