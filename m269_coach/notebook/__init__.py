"""What `test` adds in a student's notebook, to the report on one of the exercise's own checks.

`review` is the summary. `history` notices a cell that didn't run. `diagnosing` gathers findings,
of which the first is shown as the cause. `failures` adds a failed practice case, and `helping` the
folded steps of help, of which the last comes from `fixing`.
"""
