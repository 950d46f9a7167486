"""Writing an assignment's `source` and `hidden` folders, without losing anyone's edits there.

A record says which files the last build wrote. The build may replace or remove those that are
still as it wrote them. Of any other file that it must replace or remove, it keeps a copy.
"""

import json
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.copies import keep_copies

STEPS = ("source", "hidden")
SUPPLIED = ("source/m269_util.py", "source/m269_coach/")  # these change with each release of ours
FORMAT = 1

Fingerprints = dict[str, list[str]]  # for each path, those of the contents that a build gave it


def replace_files(assignment: Assignment, contents: dict[str, bytes]) -> list[Path]:
    """Write a build's files over the last build's, and return the copies kept of edited files.

    Each path in `contents` starts with one of STEPS.
    """
    record = assignment.course.folder("settings") / f"{assignment.name}.built.json"
    existing = {
        f"{step}/{name}": file
        for step in STEPS
        for name, file in files.within(assignment.folder(step)).items()
    }
    old = _last_built(record, existing)
    new = {path: [files.digest(content)] for path, content in contents.items()}

    hidden = [path for path in contents if path.startswith("hidden/")]
    no_longer_public = [path.replace("hidden/", "source/", 1) for path in hidden]
    claimed = {*new, *old, *no_longer_public}
    replaced = {path: file for path, file in existing.items() if path in claimed}
    edited = {
        path: file
        for path, file in replaced.items()
        if _fingerprint(file) not in old.get(path, []) and file.read_bytes() != contents.get(path)
    }
    copies = keep_copies(assignment, edited)

    either = {path: old.get(path, []) + new.get(path, []) for path in {*replaced, *new}}
    files.write(record, json.dumps({"format": FORMAT, "files": either}))  # in case we are killed
    for path in replaced.keys() - contents.keys():
        existing[path].unlink()
    _write_contents(assignment, contents)
    files.write(record, json.dumps({"format": FORMAT, "files": new}, indent=1))
    return copies


def _last_built(record: Path, existing: dict[str, Path]) -> Fingerprints:
    """Return the fingerprints of the files that the last build wrote, according to its record.

    With no record, any file may be an earlier build's, and only those that we supply are unedited.
    """
    try:
        return dict(json.loads(record.read_bytes())["files"])
    except (OSError, ValueError, LookupError, TypeError):
        return {
            path: [_fingerprint(file)] if path.startswith(SUPPLIED) else []
            for path, file in existing.items()
        }


def _write_contents(assignment: Assignment, contents: dict[str, bytes]) -> None:
    """Write files into `source` and `hidden`, after removing any empty folders there."""
    for step in STEPS:
        files.remove_empty_folders(assignment.folder(step))
    for path, content in contents.items():
        step, _, name = path.partition("/")
        files.write(assignment.folder(step) / name, content)


def _fingerprint(file: Path) -> str:
    """Return the fingerprint of a file's bytes."""
    return files.digest(file.read_bytes())
