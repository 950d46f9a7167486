"""From a student's files to the notebooks that are graded.

`archive` lists the files, and `reading` turns one into a notebook. `finding` picks out the work,
with the help of `recognising`. `originals` keeps each *attempt* as it was handed in, `history`
says which counts, and a `receipt` records all that. `submitted` is what the grader then reads,
and `restoring` puts the instructor's cells back into it.
"""
