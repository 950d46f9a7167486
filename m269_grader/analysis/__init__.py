"""Reading notebooks and their code without running anything.

The grader uses this package to find a student's answers, to run only the code that a check needs,
and to tell the student's code from the instructor's.

- A *notebook* and a *cell* are the plain dictionaries of an .ipynb file. A cell's *labels* are its
  nbgrader metadata, which make it an *answer*, a *check* or a *given* cell. See `notebook`.
- Code *binds* a global name by assigning, importing or defining it, and *reads* a name by using
  it. A name *needs* the names that are read in binding it. See `names`.
- A *statement* is a top-level statement of a cell, with the names that it binds and reads. See
  `statements`.
- A *tie* is how closely a value in a test depends on the student's code. See `authorship`.
"""
