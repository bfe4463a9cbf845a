"""Whether a benchmark's scores can be believed."""
