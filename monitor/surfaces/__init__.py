"""The ways to ask a question: commands, the HTTP API, pages and metrics. Features declare; these adapt."""
