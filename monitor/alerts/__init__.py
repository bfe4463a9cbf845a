"""From stored conditions to alerts, and from alerts to messages that arrive."""

COMMANDS = {
    "alerts": "What is firing, mutes, and messages to your targets.",
}
QUESTIONS_IN = ("questions",)
