"""A spreadsheet's text file, in which cells can change while every other byte stays.

The csv module can't do that: it forgets which cells were quoted, and how lines ended.
"""

import re
from typing import NamedTuple

SEPARATORS = ",;\t|"


class Field(NamedTuple):
    """A cell's value, and where its text is."""

    value: str
    start: int
    end: int


class CsvTable:
    r"""The rows of `text`, if `separator` is what divides its cells.

    >>> table = CsvTable('ID;"Grade"\r\n7;""\r\n', ";")
    >>> table.set(row=1, column=1, value="2,5")
    >>> table.edited()
    'ID;"Grade"\r\n7;"2,5"\r\n'
    """

    def __init__(self, text: str, separator: str) -> None:
        self.text, self.separator = text, separator
        self.edits: dict[tuple[int, int], str] = {}
        plain = rf"[^{separator}\r\n]*"
        cell = re.compile(rf'(?: *"([^"]*(?:""[^"]*)*)")?({plain})([{separator}]|\r*\n|\r|\Z)')
        self.rows: list[list[Field]] = [[]]
        for match in cell.finditer(text, text.startswith("\ufeff")):
            value = (match[1] or "").replace('""', '"') + match[2]
            self.rows[-1].append(Field(value.strip(), match.start(), match.end(2)))
            if match[3] != separator:
                self.rows.append([])
        self.rows = [row for row in self.rows if any(field.value for field in row)]

    def value(self, row: int, column: int) -> str:
        """Return a cell's value. Spreadsheets leave out empty cells at the end of a row."""
        return self.rows[row][column].value if column < len(self.rows[row]) else ""

    def set(self, row: int, column: int, value: str) -> None:
        """Change a cell, keeping it in quotes if it was."""
        fields = self.rows[row]
        was_quoted = self.text.startswith('"', fields[min(column, len(fields) - 1)].start)
        if was_quoted or re.search(rf'[{self.separator}"\r\n]', value):
            value = '"' + value.replace('"', '""') + '"'
        for missing in range(len(fields), column):
            self.edits.setdefault((row, missing), "")
        self.edits[row, column] = value

    def edited(self) -> str:
        """Return the text with the changed cells, and every other character as it was."""
        parts, copied_to = [], 0
        for (row, column), value in sorted(self.edits.items()):
            fields = self.rows[row]
            if column < len(fields):
                parts += [self.text[copied_to : fields[column].start], value]
                copied_to = fields[column].end
            else:
                parts += [self.text[copied_to : fields[-1].end], self.separator, value]
                copied_to = fields[-1].end
        return "".join(parts) + self.text[copied_to:]
