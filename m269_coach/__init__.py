"""Experiments on a student's own function: what fails, how it runs, and what would fix it.

It needs only the standard library and `m269_util`, and knows nothing of marks.
"""
