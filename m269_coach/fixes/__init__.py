"""The search for a small change that makes a student's code pass its cases.

- A *definition* is one function or class at the top level of a cell.
- An *edit* is one change to a definition's text, such as `<` to `<=`. `edits` proposes them.
- A *version* is a definition after some edits. `bench` tries a version on the cases.
- A *fix* is a version that passes every case, and differs little from what the student typed.
  `search` looks for one, and `size` says whether it is small enough.
- A *repair* is a change after which a cell compiles. `syntax` finds those, without running it.
- *Work* is the search's budget. It is counted in steps and not in seconds, so that the same code
  always gets the same fix.
"""
