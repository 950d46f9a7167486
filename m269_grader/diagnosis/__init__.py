"""Saying why a check fails, from experiments on the student's own code.

`explain` is the summary. For hidden cases it looks for `fixes`, and confirms each call that a page
shows (`calls`). It then gathers findings: `causes` in the notebook, known `mistakes`, a `shared`
trait, and those that the coach would find too. `cells` does the same for a plain test cell.
"""
