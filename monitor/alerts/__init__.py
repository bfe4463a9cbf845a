"""From stored conditions to alerts, and from alerts to messages that arrive."""
