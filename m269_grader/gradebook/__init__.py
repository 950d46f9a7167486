"""Recording marks, marks by hand, lateness, and whether marks are current."""
