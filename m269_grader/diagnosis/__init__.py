"""Saying why a check fails, from experiments on the student's own code.

`explain` is the summary. For hidden cases it confirms each call that a page shows (`calls`), looks
for `causes`, known `mistakes`, a `shared` trait and `fixes`. For a test cell, `asserts` says what
failed in a second run that has no hidden tests. Nothing here changes a mark.
"""
