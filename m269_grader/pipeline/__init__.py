"""The steps of grading, in order, for every kind of assignment.

`grade` takes what is in `submitted`, skips the work whose marks are current, and records the rest.
`mark` takes one submission from its restored notebooks to its results: run, score, explain.
"""
