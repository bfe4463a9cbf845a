"""Bringing scores in: collecting, importing, holding and reviewing."""
