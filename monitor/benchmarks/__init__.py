"""The ranking, one benchmark in full, history, scores and models."""
