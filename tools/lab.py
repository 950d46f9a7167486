"""Copy the student notebooks to a folder to work in, keeping any work that is there."""

import shutil
from argparse import ArgumentParser
from pathlib import Path

from m269_grader.authoring.compose import compose
from m269_grader.authoring.exercises import built_in
from m269_grader.authoring.practice import coach_files
from m269_grader.course import files
from m269_grader.sandbox.runner import Runner


def main() -> None:
    """Copy what is missing, and bring the helper and other files up to date."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--all", action="store_true", help="also those that reveal answers")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    for each in (materials := built_in()):
        if each.exercise.reveals and not options.all:
            revealed = ", ".join(each.exercise.reveals)
            print(f"Left out {each.name}, which reveals {revealed}. Add it with: make lab ALL=1")
    with Runner() as runner:
        for each in materials:
            if options.all or not each.exercise.reveals:
                compose(each, runner)  # which chooses the practice cases
                if not (options.folder / each.path.name).exists():
                    shutil.copy(each.path, options.folder)
                for path, file in each.files.items():
                    files.write(options.folder / path, file.read_bytes())
                for path, content in coach_files(each).items():
                    files.write(options.folder / path, content)


if __name__ == "__main__":
    main()
