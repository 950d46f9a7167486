"""From observations to marks."""
