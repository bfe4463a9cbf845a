"""Analyses that several features share. No I/O and no clock.

Its modules write `scipy.stats.…` in full: SciPy then loads those slow parts only when they are used.
"""
