"""Recording marks, manual marks, lateness, and whether marks are current.

The marks that count are in nbgrader's gradebook. The reasons for those that people gave are in a
file of ours, the ledger.

question
    A cell with marks. It is a *check* if the grader marks it.
column
    A cell's name in tables: its grade id, after its notebook's name if that id is shared.
automatic mark
    What the grader gave.
manual mark
    What a person gave: ticked items of a *rubric*, or a free score.
value
    One thing that a person gave to one student: a manual mark, a comment or extra credit. A `Key`
    names it.
event
    One line of the ledger.
fingerprint
    A short text that changes whenever a student's work does. Each value is *tied* to the
    fingerprint of the work that its marker saw.
outdated
    Said of a value that is tied to other work than was last graded. The student is then *flagged*.
twins
    Identical answers. A late twin gets a *copy* of the others' mark.
conflict
    A marker's version of an answer, which is set aside because the course has another. It is
    *held* until somebody *settles* it. Stored files call it a "clash".
"""
