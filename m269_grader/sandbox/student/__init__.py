"""All that runs in, or forks, the student's process. It never holds what is expected."""
