"""Whether a benchmark's scores can be believed."""

COMMANDS = {
    "validity": "Whether benchmarks' scores can be believed.",
}
QUESTIONS_IN = ("questions",)
