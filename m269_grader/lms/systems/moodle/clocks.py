"""What a grading worksheet says of each submission, set against the work that was downloaded."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache

NO_SUBMISSION = re.compile(
    r"(?i)no submission|keine abgabe|pas de travail remis|sin entrega|geen inzending"
    r"|nenhum envio|nessuna consegna"
)
ZONES = timedelta(hours=26, minutes=2)  # two clocks differ by no more, and a zip's time is rounded
QUARTER = timedelta(minutes=15)  # every zone is a multiple of it
SUMMER = timedelta(hours=1, minutes=10)  # two zones may change their clocks on different days
FEWEST_ALIKE = 5  # rows that show how far apart the two clocks are


def lead(shown: str, downloaded: str) -> timedelta | None:
    """Return how much later the worksheet's time is than the download's, if both are known.

    A large gap suggests that the student changed their work in Moodle after it was downloaded.
    """
    if downloaded < "1981" or not (time := _parse_time(shown)):  # a zip with no dates says 1980
        return None
    try:
        return time - datetime.fromisoformat(downloaded)
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _parse_time(text: str) -> datetime | None:
    """Return a time that Moodle has written in any language, unless it is unclear."""
    import dateparser  # it is slow to load

    if re.match(r"-?$|\d\d?[./-]\d\d?[./-]", text):  # 09/10 could be in either month
        return None
    time = dateparser.parse(text, settings={"STRICT_PARSING": True})
    return time and time.replace(tzinfo=None)


def usual_lead(leads: Iterable[timedelta]) -> timedelta | None:
    """Return the time-zone gap between Moodle's worksheet and its zip, if most rows agree on one.

    `leads` has each student's gap. One well above the usual suggests work that has changed since.
    """
    quarters = Counter(round(gap / QUARTER) for gap in leads)
    for number, count in quarters.most_common(1):
        if count >= FEWEST_ALIKE and 2 * count > quarters.total():
            return number * QUARTER
    return None
