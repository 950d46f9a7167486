"""Reading code without running it: cells, statements, names and what depends on what."""
