"""The steps of grading, in order."""
