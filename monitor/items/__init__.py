"""A benchmark's own questions: auditing their results, and searching them by use case.

In the code, one of a benchmark's questions is an *item*, and a `Question` is a declared command or route.
Only indexing and searching need the `items` extra, and its packages are imported when they are first used.
"""

COMMANDS = {
    "items": "Audit benchmark questions, and search them by use case.",
}
QUESTIONS_IN = ("auditing", "decisions", "indexing", "searching", "coverage", "agreement")
