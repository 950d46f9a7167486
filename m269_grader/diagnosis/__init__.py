"""Saying why a check fails."""
