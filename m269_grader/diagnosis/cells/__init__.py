"""Saying why a plain test cell fails. `explain` is the summary.

1. `visible` runs the notebook again without its hidden tests. Messages and values are quoted only
   from such runs. `statement` says which of the cell's statements failed there, and how.
2. `roots` finds the answer that is at fault, which may be an earlier one, or a cell that stopped.
3. `definitions` diagnoses a function or a class. It makes a check of the cases that `studies` has
   recorded, with `narrowing`, and from there the experiments are those for any check.
   `variables` diagnoses a variable, and `differences` words how its value differs.
4. Every change is confirmed by the real test cells, in `inquiry`.
"""
