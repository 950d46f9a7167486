"""The page for people who mark, and merging their work."""
