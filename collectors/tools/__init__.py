"""One reader for the results of each evaluation tool."""
