"""The page on which people mark by hand, and taking in the marks that they give elsewhere.

It uses the terms of `m269_grader.gradebook`, and these:

answer
    One student's response to one question, as the marking page shows it.
group
    Answers that are marked together: identical texts, or code with the same fault.
change
    One action of a marker, as plain data. A served page sends it at once, and a tutor's page
    saves it in a *tutor's file*.
split
    A sharing of the class among tutors, who each get a page that works offline.
typed marks
    Those in a copy of marks.xlsx or marks.csv.
offer
    A version of one answer's mark and comment, from a tutor's file or from typed marks. *Merging*
    takes it, or holds it as a conflict.

A marker may change an answer without having seen its present version. Each way in has its own
evidence of what they saw, and its own outcome:

- On the served page (`page_changes`), their change counts, and the unseen version is held.
- In Formgrader (`nbgrader.formgrader_marks`) too, but its page reports only digests of values.
- From a file (`merger`), the course's version counts, and theirs is held.
"""
