"""What an assignment asks of a student's code, and how that code did: data, and no running.

A *check* is the cases behind one graded cell, and its marks are shared among *requirements*.
Both front ends, `authoring` and `deriving`, give their assignments in these terms.
"""
