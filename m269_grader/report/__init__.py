"""What people read after grading: feedback pages, the class report, and the tables of marks.

`results` gathers what is known about each student. `diagnosis` and `summary` work out what to say
about one student and about the class, and `write` saves the files. Nothing here runs student code.
"""
