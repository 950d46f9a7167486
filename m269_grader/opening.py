"""Opening an assignment: choosing its front end, and migrating what an earlier release stored."""

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY
from m269_grader.authoring.assignment import BuiltAssignment
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.deriving.assignment import PlainAssignment
from m269_grader.migration.stored import migrate


def open_assignment(course: Course, name: str) -> Assignment:
    """Return the course's assignment of that name, whoever made it."""
    if not course.names:
        cause = f"{course.root} is not a course: {course.folder('source')} has no assignment in it"
        raise Problem(f"{cause}.\nName an nbgrader course's folder, or make one with m269 build.")
    if name not in course.names:
        names = ", ".join(course.names)
        raise Problem(f"{course.root} has no assignment {name!r}. It has: {names}.")
    return open_built(course, name) or migrate(PlainAssignment(course, name))


def open_built(course: Course, name: str) -> BuiltAssignment | None:
    """Return the assignment of that name if `m269 build` made it. Any other is left untouched."""
    found = BuiltAssignment.find(course, name)
    if found and found.source["metadata"][KEY]["format"] > notebook.FORMAT:
        raise Problem(f"{course.root} was built by a newer m269. Upgrade this one.")
    return found and migrate(found)
