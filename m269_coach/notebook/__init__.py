"""What `test` adds in a student's notebook, below the rows of one of the exercise's own checks.

`review` is the summary. It adds a failed practice case from `failures`, and the steps of help from
`helping`, of which the last comes from `fixing`. `history` notices a cell that didn't run.
"""
