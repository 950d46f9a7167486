"""From a download to submissions, and from marks to the system's own file."""
