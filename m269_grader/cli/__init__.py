"""The `m269` command."""
