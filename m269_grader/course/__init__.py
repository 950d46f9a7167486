"""A course on disk: its paths, settings and files.

A course stays a plain nbgrader course, with no database of ours. An *assignment* is one of its
folders in `source`. `Assignment` says what the rest of the grader may ask of one, whoever made it.
"""
