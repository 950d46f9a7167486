"""What is known about a submission, kept with its originals as receipt.json."""

import json
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import msgspec

from m269_grader.course import files
from m269_grader.course.errors import Problem

RECEIPT = "receipt.json"
CAUSE = "ungraded.txt"  # in `submitted`, in place of a notebook
FORMAT = 3
RELEASE = version("m269-notebooks")


@dataclass(frozen=True)
class Sender:
    """What a file's name says about who handed it in, and when."""

    id: str  # the participant id, user id or username
    name: str = ""  # the student's name, if the system gives it
    system: str = ""  # the name of its class in `lms.systems`, or empty
    late: bool = False  # whether the system says so
    order: str = ""  # greater, by length and then as text, for a newer attempt. Empty if unknown
    time: str = ""  # when it was handed in, if the system gives that
    return_as: str = ""  # how a file's name must start for the system to give it back
    file: str = ""  # the name under which the system shows what is given back, if it fixes one
    as_of: str = ""  # the date of its newest file, if a marks file has a time to compare with that

    def precedes(self, other: "Sender") -> bool:
        """Tell whether this is known to be the earlier of two attempts."""
        if not self.order or self.system != other.system:
            return False
        return (len(self.order), self.order) < (len(other.order), other.order)


@dataclass(frozen=True)
class Sighting:
    """A student's files, as one download or folder had them."""

    original: str  # the name of their folder in `originals`
    sender: Sender
    names: dict[str, str] = field(default_factory=dict)  # each one's name there, and as handed in
    is_copy: bool = False  # whether the instructor gave them, in place of the student's own
    is_chosen: bool = False  # whether the instructor has said that they count


@dataclass(frozen=True)
class Receipt:
    """How a student's files became the notebook in `submitted`."""

    sender: Sender  # whose it is
    original: str = ""  # the name of the folder in `originals` with the student's own files
    notebook: str = ""  # the fingerprint of the notebook made from them
    notes: list[str] = field(default_factory=list)  # what was done to read them
    repaired: bool = False  # whether that was more than settling a name or an encoding
    problem: str = ""  # why no notebook could be made
    history: list[Sighting] = field(default_factory=list)  # oldest first
    left_out: list[str] = field(default_factory=list)  # the files that can't go beside the work
    documents: dict[str, str] = field(default_factory=dict)  # that may hold answers, with digests
    reader: str = ""  # the release of m269 that read the files

    @property
    def all_documents(self) -> str:
        """One digest of the documents, whatever their names. It is empty if there are none."""
        digests = sorted(map(str.encode, self.documents.values()))
        return files.digest(*digests) if digests else ""

    def save(self, folder: Path) -> None:
        """Write the receipt into a student's folder in `originals`."""
        data = {"format": FORMAT, **msgspec.to_builtins(self)}
        files.write(folder / RECEIPT, json.dumps(data, indent=1))


def load(folder: Path) -> Receipt | None:
    """Return the receipt in that folder. Work that nbgrader collected has none."""
    try:
        data = json.loads((folder / RECEIPT).read_bytes())
        if data["format"] > FORMAT:
            raise Problem(f"{folder / RECEIPT} was written by a newer m269. Upgrade this one.")
        return msgspec.convert(data, Receipt)
    except (OSError, ValueError, KeyError, TypeError, msgspec.ValidationError):
        return None
