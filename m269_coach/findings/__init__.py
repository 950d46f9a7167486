"""What can be said about a failure, besides the two values.

| module | finds |
|---|---|
| `order` | which failure to show first |
| `traits` | what the failing cases have in common |
| `fingerprints` | whether two answers fail alike, as one with a known mistake does |
| `returns_none` | why a function gives None |
| `steps` | what each line did, in one call |
"""
