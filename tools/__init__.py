"""Commands for working on this project. They are not installed."""
