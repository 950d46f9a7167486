"""Bringing what an earlier release stored up to today's formats. Only this package knows those.

`stored.migrate` runs as an assignment is opened, and rewrites our own records once. It never
changes a mark, a comment or a student's file. Nor does it change the instructor's source notebook,
so `hidden_cases` converts the checks in that each time they are read.
"""
