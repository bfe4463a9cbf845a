"""What per-question results say about a benchmark: its broken questions, its ceiling and its leaders."""
