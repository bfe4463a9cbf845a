"""Training runs: their curves, regressions and signals."""

COMMANDS = {
    "runs": "A training run's checkpoints and signals.",
}
QUESTIONS_IN = ("questions",)
