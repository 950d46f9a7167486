"""A course on disk: its paths, notebooks, submissions and gradebook, and what is current."""

from m269_grader.course.errors import BadCheck, Problem, Unreadable
from m269_grader.course.folder import Assignment, Course
from m269_grader.course.notebook import KEY, Cell, Notebook, Work

__all__ = [
    "KEY",
    "Assignment",
    "BadCheck",
    "Cell",
    "Course",
    "Notebook",
    "Problem",
    "Unreadable",
    "Work",
]
