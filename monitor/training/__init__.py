"""Training runs: their curves, regressions and signals."""
