"""What is asked of a function, what it did, and what that is worth: data and pure functions."""
