"""Running the service: its jobs, backups, diagnosis, exports and the demo."""
