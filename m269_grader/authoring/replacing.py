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


def replace_files(assignment: Assignment, contents: dict[str, bytes]) -> list[Path]:
    """Write `contents`, whose paths start with one of STEPS. Return the copies that were kept."""
    record = assignment.course.folder("settings") / f"{assignment.name}.built.json"
    there = {
        f"{step}/{name}": file
        for step in STEPS
        for name, file in files.within(assignment.folder(step)).items()
    }
    try:
        written = dict(json.loads(record.read_bytes())["files"])
    except (OSError, ValueError, LookupError, TypeError):  # so any file may be an earlier build's
        written = {k: [_digest(v)] * k.startswith(SUPPLIED) for k, v in there.items()}

    now_hidden = {k.replace("hidden/", "source/", 1) for k in contents if k.startswith("hidden/")}
    replaced = {k: v for k, v in there.items() if k in {*contents, *written, *now_hidden}}
    edited = {
        path: file
        for path, file in replaced.items()
        if _digest(file) not in written.get(path, []) and file.read_bytes() != contents.get(path)
    }
    kept = keep_copies(assignment, edited)

    new = {path: [files.digest(content)] for path, content in contents.items()}
    either = {path: written.get(path, []) + new.get(path, []) for path in {*replaced, *new}}
    files.write(record, json.dumps({"format": FORMAT, "files": either}))  # in case we are killed
    for path in replaced.keys() - contents.keys():
        there[path].unlink()
    for step in STEPS:
        files.remove_empty_folders(assignment.folder(step))
    for path, content in contents.items():
        step, _, name = path.partition("/")
        files.write(assignment.folder(step) / name, content)
    files.write(record, json.dumps({"format": FORMAT, "files": new}, indent=1))
    return kept


def _digest(file: Path) -> str:
    return files.digest(file.read_bytes())
