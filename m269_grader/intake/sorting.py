"""Sorting one student's files into versions of the work, other files, and those that are no use."""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from m269_grader.analysis.notebook import grade_id
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Foreign, Misplaced, Unreadable
from m269_grader.intake import archive, beside
from m269_grader.intake.litter import without_litter
from m269_grader.intake.reading import TEXT, Reading, read
from m269_grader.intake.recognising import stem_of, texts

FROM_HANDOUT = ("README.md", "environment.yml")
MOST_VERSIONS = 20  # of one notebook
WORK = re.compile(r"(?i)\.(ipynb(\.txt|\.json)?|zip|tar|t?gz|bz2|xz)$")
OTHER_FORM = re.compile(r"(?i)\.(py|q?md|txt|json)$|^[^.]*$")  # in which a notebook may come
PRINTOUT = re.compile(r"(?i)\.(pdf|html?)$")
RUN = re.compile(r"%run\b.*")


@dataclass
class Sorted:
    """What a student's files turned out to be. Each is known by its path among them."""

    versions: dict[str, dict[str, Reading]] = field(default_factory=dict)  # by notebook, then file
    contents: dict[str, bytes] = field(default_factory=dict)  # of every file that can be read
    # Archives, and files named like the handout's, if the assignment keeps only the notebook.
    passed_over: dict[str, bytes] = field(default_factory=dict)
    archives: list[str] = field(default_factory=list)
    unread: dict[str, Unreadable] = field(default_factory=dict)  # such as one that is too large
    damaged: dict[str, Unreadable] = field(default_factory=dict)  # each may be the real work
    refused: dict[str, Unreadable] = field(default_factory=dict)  # these are surely not

    @property
    def misplaced(self) -> list[Unreadable]:
        """Why some files belong to another assignment."""
        causes = [*self.damaged.values(), *self.refused.values()]
        return [cause for cause in causes if isinstance(cause, Misplaced)]

    @property
    def scripts(self) -> dict[str, str]:
        """The text of each `.py` file, up to a limit for them all."""
        found, size = {}, 0
        for name, data in self.contents.items():
            if name.endswith(".py") and size + len(data) < TEXT:
                found[name] = re.sub("\r\n?", "\n", files.decode(data)[0].lstrip("\ufeff"))
                size += len(found[name])
        return found


def sort_files(handed: list[archive.File], assignment: Assignment) -> Sorted:
    """Open any archives among a student's files, and find out what each file is."""
    found, keeps_others = Sorted(), assignment.handling.keeps_other_files
    others = partial(without_litter, assignment=assignment) if keeps_others else None
    ours = {*FROM_HANDOUT, *(file.name for file in assignment.support.values())}
    for name, data in archive.unpacked(handed, with_others=others):
        if keeps_others or not (PurePosixPath(name).name in ours or type(data) is archive.Packed):
            _add(found, name, data, assignment)
        elif isinstance(data, bytes):
            found.passed_over[name] = data
        if sum(map(len, found.versions.values())) > MOST_VERSIONS * len(assignment.stems):
            break
    for versions in found.versions.values():
        _set_helpers_aside(versions)
    return found


def _add(found: Sorted, name: str, data: bytes | Unreadable, assignment: Assignment) -> None:
    """File one of a student's files in `found`: as an archive, a version of the work, or no use.

    One that can't be read is `damaged` if its name suggests the real work, and else `refused`.
    """
    try:
        if isinstance(data, Unreadable):
            if name not in found.contents:
                found.unread[name] = data
            raise data
        found.contents.setdefault(name, data)  # a lone compressed file has its archive's name
        if isinstance(data, archive.Packed):
            found.archives.append(name)
        elif _may_be_a_notebook(name) or not assignment.handling.keeps_other_files:
            _add_version(found, name, read(name, data), assignment)
    except Unreadable as cause:
        (found.damaged if WORK.search(name) else found.refused)[name] = Unreadable(
            f"{name} {cause}"
        )


def _add_version(found: Sorted, name: str, reading: Reading, assignment: Assignment) -> None:
    """Add a file that could be read as a notebook, under the notebook that it is a version of."""
    try:
        stem = stem_of(name, reading, assignment)
    except Misplaced as cause:
        (found.damaged if isinstance(cause, Foreign) else found.refused)[name] = cause
    except Unreadable as cause:
        found.refused[name] = Unreadable(f"{name} {cause}")
    else:
        if stem:
            versions = found.versions.setdefault(stem, {})
            versions[f"another {name}" if name in versions else name] = reading


def _may_be_a_notebook(name: str) -> bool:
    """Tell whether a file's name is one that a notebook, or an attempt to send one, may have."""
    return not archive.is_hidden(name) and any(p.search(name) for p in (WORK, OTHER_FORM, PRINTOUT))


def _set_helpers_aside(versions: dict[str, Reading]) -> None:
    """Drop each notebook with no labels that another one runs: it is no version of the work."""
    for name, reading in [*versions.items()]:
        others = ["\n".join(texts(r.notebook)) for r in versions.values() if r is not reading]
        runs = "\n".join(line for text in others for line in RUN.findall(text))
        file = PurePosixPath(name).name
        is_run = file in runs or beside.own_names([file], runs).sure
        if is_run and not reading.kind and not any(map(grade_id, reading.notebook["cells"])):
            del versions[name]
