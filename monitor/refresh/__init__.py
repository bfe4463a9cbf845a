"""Scoring the store and storing the result."""
