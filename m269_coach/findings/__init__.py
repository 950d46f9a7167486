"""What can be said about a failure."""
