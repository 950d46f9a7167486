"""Every small edit of a definition that the search may try."""
