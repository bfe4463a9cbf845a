"""Bringing scores in: collecting, importing, holding and reviewing."""

COMMANDS = {
    "collect": "Collect once, then rescore.",
    "import": "Add scores from tables, harness results or reports.",
    "extract": "Show the scores that a report would give.",
    "sources": "Each source with its state, schedule and licence.",
    "refresh": "Rescore now, if anything changed.",
    "review": "Decide on held runs, doubtful scores and aliases.",
}
QUESTIONS_IN = ("questions",)
