"""When work was handed in. The gradebook has UTC, and an LMS gives its own clock with no zone."""

import math
import re
from contextlib import suppress
from datetime import datetime, timezone, tzinfo

from dateutil import parser, tz

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import CONFIG, TIMESTAMP, Course

SETTING = 'c.NbGraderAPI.timezone = "Europe/London"'


def zone_of(course: Course) -> tzinfo | None:
    """Return the zone that the course's settings name. nbgrader's default, UTC, is no evidence."""
    names = (course.config[each].get("timezone") for each in ("NbGraderAPI", "Exchange"))
    if not (name := next(filter(None, names), None)):
        return None
    if not (zone := tz.gettz(str(name))):
        advice = f"In {CONFIG}, write it like this: {SETTING}"
        raise Problem(f'the course\'s time zone, "{name}", is unknown.\n{advice}')
    return zone


def local(clock: str, zone: tzinfo | None) -> datetime | None:
    """Return the time that an LMS gave, with its zone if that is known."""
    try:
        return datetime.fromisoformat(clock).replace(tzinfo=zone)
    except ValueError:
        return None


def in_utc(time: datetime) -> datetime:
    """Return a time that has a zone as the gradebook keeps it."""
    return time.astimezone(timezone.utc).replace(tzinfo=None)


def shown(utc: datetime, zone: tzinfo | None) -> str:
    """Write one of the gradebook's times on the course's clock."""
    time = utc.replace(tzinfo=timezone.utc).astimezone(zone or timezone.utc)
    return f"{time:%Y-%m-%d %H:%M:%S %Z}"


def span(seconds: float) -> str:
    """Write a length of time in its largest unit, and the next."""
    parts, left = list[str](), math.ceil(seconds)
    for name, size in {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}.items():
        count, left = divmod(left, size)
        if count or parts:
            parts.append(f"{count} {name}{'s' * (count > 1)}" if count else "")
    return " ".join(parts[:2]).strip()


def stamp(assignment: Assignment, student: str, clock: str, zone: tzinfo | None) -> datetime | None:
    """Return when the work came, and keep timestamp.txt in a form that nbgrader reads rightly.

    `clock` is the LMS's time, if it gave one. A timestamp.txt that says another comes first.
    """
    file, text = assignment.folder("submitted", student) / TIMESTAMP, ""
    with suppress(OSError):
        text = files.decode(file.read_bytes())[0].lstrip("\ufeff").strip()
    time = local(clock, zone)
    ours = rf"{re.escape(clock)}|{re.escape(clock.replace(' ', 'T'))}[+-][\d:]+|"
    if not (time and re.fullmatch(ours, text)):
        return _read(text, zone)
    for step in ("submitted", "autograded", "feedback"):
        copy = assignment.folder(step, student) / TIMESTAMP
        if not zone:
            copy.unlink(missing_ok=True)
        elif copy.parent.is_dir():
            files.write(copy, time.isoformat())
    return time


def _read(text: str, zone: tzinfo | None) -> datetime | None:
    """Unlike nbgrader, take +0200 for two hours, and CEST for the course's summer time."""
    clock, name = text, "UTC"
    if found := re.fullmatch(r"(.*\d) ([A-Za-z][\w/+-]+)", text):
        clock, name = (text, name) if found[2].upper() in ("AM", "PM") else found.groups()
    try:
        time = parser.parse(clock)
    except (ValueError, OverflowError):
        return None
    ours = (time.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    named = next((each for each in ours if each.tzname() == name), None)
    return time if time.tzinfo else named or time.replace(tzinfo=tz.gettz(name))
