"""From whatever cells a student left, the notebook that is graded.

`restore` is the summary. Each step works on a `Draft`, in which a student's cell may have a *role*:
the index of the instructor's cell that it is. Each repair is listed for the student and the staff.
"""
