"""A course on disk: its paths, notebooks, submissions and gradebook, and what is current."""
