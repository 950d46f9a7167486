"""The search for a small change that makes a student's code pass its cases.

- A *definition* is one function or class at the top level of a cell.
- An *edit* is one change to a definition's text, such as `<` to `<=`. `edits` makes them, and
  `proposing` chooses which to try. In a long class, `suspects` says where.
- A *version* is a definition after some edits. `bench` runs one on a case, `trying` screens it on
  a few, and `choosing` picks the best of those that pass.
- A *fix* is a version that passes every case, and differs little from what the student typed.
  `search` looks for one, so start there. `size` says whether it is small enough.
- A *first step* puts some case right and breaks none. See `first_steps`.
- A *repair* is a change after which a cell compiles. `syntax` finds those, without running it.
- *Work* is the search's budget. It is counted in steps and not in seconds, so that the same code
  always gets the same fix.
"""
