"""What `test` adds in a notebook."""
