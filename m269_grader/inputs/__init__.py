"""New inputs: cases that nobody listed, with the model answer's results.

Nobody has said which inputs are allowed, so that is inferred from what the listed ones share.
A new input may still break a precondition, so it chooses among fixes, and never gives marks.

- A *script* is a case's code, in which each literal input is a *slot*. See `scripts`.
- A slot's *role* is its place, such as the first argument of `add`.
- A *shape* is what all the values in one role have in common. See `shapes`.
- `new_cases` varies the scripts, and keeps those that the model answer handles. Start there.
"""
