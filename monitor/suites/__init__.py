"""What to run: plans, suites, predictions and replacements."""
