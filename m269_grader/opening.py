"""Opening an assignment: the one place that chooses its front end."""

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Assignment, Course


def open_assignment(course: Course, name: str) -> Assignment:
    """Return the assignment called `name`."""
    from m269_grader.deriving.assignment import Plain

    if not course.names:
        cause = f"{course.root} is not a course: {course.folder('source')} has no assignment in it"
        raise Problem(f"{cause}.\nName an nbgrader course's folder, or make one with m269 build.")
    if name not in course.names:
        names = ", ".join(course.names)
        raise Problem(f"{course.root} has no assignment {name!r}. It has: {names}.")
    if name not in course.assignments:
        return Plain(course, name)
    if course.assignments[name].source["metadata"][KEY]["format"] > notebook.FORMAT:
        raise Problem(f"{course.root} was built by a newer m269. Upgrade this one.")
    return course.assignments[name]
