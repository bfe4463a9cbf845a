"""Search over benchmark items. Needs the `items` extra."""

COMMANDS = {
    "items": "Audit benchmark questions, and search them by use case.",
}
QUESTIONS_IN = ("audit_questions", "search_questions")
