"""Young benchmarks that publishers have taken up, and announced ones."""

COMMANDS = {
    "rising": "Young benchmarks that publishers have taken up.",
}
QUESTIONS_IN = ("questions",)
