"""Files that users hand in, read as scores or as per-question results."""
