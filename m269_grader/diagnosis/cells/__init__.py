"""Saying why a plain test cell fails. `explain` is the summary.

1. `visible` runs the notebook again without its hidden tests. Messages and values are quoted only
   from such runs. `statement` says which of the cell's statements failed there, and how.
2. `roots` finds the answer that is at fault, which may be an earlier one, or a cell that stopped.
3. `definitions` diagnoses a function or a class. The cases that `studies` has recorded become a
   `derived` check, which `narrowing` puts in the notebook. From there the experiments are those
   for any check, and `changes` has the search for a fix. It may need the cell's own
   `statement_cases`. If there is no fix in a class, `methods` looks for the one at fault.
   `variables` diagnoses a variable, and `differences` words how its value differs. The search
   needs its cell as a function, which `wrapping` makes.
4. Every change is confirmed by the real test cells, in `inquiry`.
"""
