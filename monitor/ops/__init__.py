"""Running the service: its jobs, backups, diagnosis, exports and the demo."""

COMMANDS = {
    "serve": "Run the scheduler, pages, API and metrics.",
    "demo": "Play a simulated field, in a throwaway store.",
    "mcp": "Offer the read-only questions to an agent.",
    "backup": "Copy the whole store to one file.",
    "restore": "Fill the store from a backup.",
    "doctor": "Check the installation.",
    "export": "Write files for an existing Prometheus and Grafana.",
}
QUESTIONS_IN = ("serve", "mcp", "backup", "doctor", "export")
