"""Which attempt counts, however often and in whatever order the downloads come."""

from itertools import permutations

import pytest

from m269_grader.intake import history
from m269_grader.intake.receipt import Sender, Sighting


def download(files, day, name="", late=False):
    sender = Sender("1", name, system="Canvas", order=str(day), time=f"day {day}", late=late)
    return Sighting(files, sender)


def plain(files):
    return Sighting(files, Sender("1"))


def after(*sightings, start=(), is_readable=True):
    seen = list(start)
    for sighting in sightings:
        seen = history.with_sighting(seen, sighting, lambda: is_readable)
    return seen


def counting(seen):
    return history.attempts(seen)[history.counted(seen)].original


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_newest_counts_in_any_order_even_if_it_goes_back_to_earlier_work(order):
    downloads = [download("a", 8), download("b", 9), download("a", 10)]
    assert after(*[downloads[index] for index in order * 2]) == downloads


def test_the_same_files_twice_running_are_one_attempt_with_the_first_time():
    seen = after(download("a", 1, "Old Name"), download("a", 2, "New Name", late=True))
    sender = history.sender(seen, 0)
    assert len(history.attempts(seen)) == 1
    assert (sender.name, sender.time, sender.late) == ("New Name", "day 1", False)


def test_a_choice_stands_until_something_new_is_handed_in():
    chosen = history.choose(after(download("a", 1), download("b", 2)), 0)
    assert counting(after(download("b", 3), start=chosen)) == "a"
    assert counting(after(download("c", 3), start=chosen)) == "c"


def test_the_instructors_copy_is_as_late_as_the_work_and_stands_until_new_work():
    fixed = after(download("a", 1, late=True), plain("fixed"))
    assert fixed[-1].is_copy and fixed[-1].sender.late
    assert after(plain("fixed"), download("a", 1, late=True), start=fixed) == fixed
    assert counting(after(download("b", 2), start=fixed)) == "b"


def test_plain_files_given_again_count_only_if_they_can_be_read():
    seen = after(plain("a"), plain("b"))
    assert counting(after(plain("a"), start=seen)) == "a"
    assert counting(after(plain("a"), start=seen, is_readable=False)) == "b"


def test_known_files_in_a_download_with_no_dates_are_left_out():
    seen = after(download("a", 1), download("b", 2))
    assert after(download("a", ""), start=seen) == seen
    assert counting(after(download("c", ""), start=seen)) == "c"
