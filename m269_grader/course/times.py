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
SECONDS_IN = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def zone_of(course: Course) -> tzinfo | None:
    """Return the time zone that the course's settings name, or None if they name none."""
    # nbgrader's default, UTC, is no evidence, so only the course's own settings are read.
    name = course.config["NbGraderAPI"].get("timezone") or course.config["Exchange"].get("timezone")
    if not name:
        return None
    zone = tz.gettz(str(name))
    if not zone:
        advice = f"In {CONFIG}, write it like this: {SETTING}"
        raise Problem(f'the course\'s time zone, "{name}", is unknown.\n{advice}')
    return zone


def local(clock: str, zone: tzinfo | None) -> datetime | None:
    """Return an LMS's ISO time in the given zone, or None if the text isn't a time."""
    try:
        return datetime.fromisoformat(clock).replace(tzinfo=zone)
    except ValueError:
        return None


def in_utc(time: datetime) -> datetime:
    """Convert a time to UTC and drop its zone, which is how the gradebook keeps times."""
    return time.astimezone(timezone.utc).replace(tzinfo=None)


def shown(utc: datetime, zone: tzinfo | None) -> str:
    """Return a UTC time from the gradebook as text, in the course's time zone."""
    time = utc.replace(tzinfo=timezone.utc).astimezone(zone or timezone.utc)
    return f"{time:%Y-%m-%d %H:%M:%S %Z}"


def span(seconds: float) -> str:
    """Return a length of time in words, using its largest unit and the next one down.

    >>> span(90), span(2 * 86_400 + 59)
    ('1 minute 30 seconds', '2 days')
    """
    counts: list[tuple[int, str]] = []
    left = math.ceil(seconds)
    for unit, size in SECONDS_IN.items():
        count, left = divmod(left, size)
        if count or counts:
            counts.append((count, f"{unit}s" if count > 1 else unit))
    return " ".join(f"{count} {unit}" for count, unit in counts[:2] if count)


def stamp(assignment: Assignment, student: str, clock: str, zone: tzinfo | None) -> datetime | None:
    """Return when the work came, and keep timestamp.txt in a form that nbgrader reads rightly.

    `clock` is the LMS's time, if it gave one. A timestamp.txt that says another comes first.
    """
    text = ""
    with suppress(OSError):
        data = (assignment.folder("submitted", student) / TIMESTAMP).read_bytes()
        text = files.decode(data)[0].lstrip("\ufeff").strip()
    time = local(clock, zone)
    if time is None or (text and not _is_same_clock(text, clock)):
        return _parse_timestamp(text, zone) if text else None
    for step in ("submitted", "autograded", "feedback"):
        file = assignment.folder(step, student) / TIMESTAMP
        if not zone:
            file.unlink(missing_ok=True)
        elif file.parent.is_dir():
            files.write(file, time.isoformat())
    return time


def _is_same_clock(timestamp: str, clock: str) -> bool:
    """Tell whether a timestamp is the LMS's time, either as it was given or with a UTC offset."""
    with_offset = re.escape(clock.replace(" ", "T")) + r"[+-][\d:]+"
    return timestamp == clock or bool(re.fullmatch(with_offset, timestamp))


def _parse_timestamp(text: str, zone: tzinfo | None) -> datetime | None:
    """Return the time in the text of a timestamp.txt, or None if it has none.

    Unlike nbgrader, this takes +0200 for two hours, and CEST for the course's summer time.
    """
    clock, zone_name = text, "UTC"
    ending = re.fullmatch(r"(.*\d) ([A-Za-z][\w/+-]+)", text)
    if ending and ending[2].upper() not in ("AM", "PM"):
        clock, zone_name = ending.groups()
    try:
        time = parser.parse(clock)
    except (ValueError, OverflowError):
        return None
    if time.tzinfo:
        return time
    for fold in (0, 1):  # an hour comes twice when the clocks go back
        in_course_zone = time.replace(tzinfo=zone, fold=fold)
        if in_course_zone.tzname() == zone_name:
            return in_course_zone
    return time.replace(tzinfo=tz.gettz(zone_name))
