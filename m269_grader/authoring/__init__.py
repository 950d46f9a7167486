"""From notebooks and their solutions to a course, its handouts and its site."""
