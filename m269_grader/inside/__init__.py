"""What runs in the student's process. It imports neither nbgrader nor `solutions`."""
