"""The search for a small change that makes code right."""
