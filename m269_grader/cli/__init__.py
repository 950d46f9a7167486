"""The `m269` command. `commands` has its options, and `terminal` what it prints."""
