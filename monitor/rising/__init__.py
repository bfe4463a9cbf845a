"""Young benchmarks that publishers have taken up, and announced ones."""
