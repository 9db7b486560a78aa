"""Accuracy, speed and memory of the command line, beside UDPipe 1. Run `python -m benchmarks --help`."""
