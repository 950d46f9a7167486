"""What happens to notebooks on their way: to their cells, then to their files."""

import copy
import json

from m269_grader.analysis import notebook
from m269_grader.course import files
from m269_grader.demo.students import saved
from tests.helpers import code


class NoSuchCell(Exception):
    """Earlier damage has left nothing for this kind to work on."""


def pick(work, random, role):
    """Return the position of a cell with this role. Earlier damage may have left none."""
    found = [at for at, cell in enumerate(work["cells"]) if role(cell) and "def " in cell["source"]]
    if role is notebook.is_check:
        found = [at for at, cell in enumerate(work["cells"]) if role(cell)]
    if not found:
        raise NoSuchCell
    return random.choice(found)


def answer_twice(work, random):
    at = pick(work, random, notebook.is_answer)
    work["cells"].insert(random.choice([at, len(work["cells"])]), copy.deepcopy(work["cells"][at]))


def wrong_answer_above(work, random):
    at = pick(work, random, notebook.is_answer)
    wrong = copy.deepcopy(work["cells"][at])
    wrong["source"] = f"def {notebook.grade_id(wrong)}(*args):\n    return 0"
    work["cells"].insert(0, wrong)


def check_twice(work, random):
    at = pick(work, random, notebook.is_check)
    work["cells"].insert(random.randrange(len(work["cells"])), copy.deepcopy(work["cells"][at]))


def labels_gone(work, _):
    for cell in work["cells"]:
        cell["metadata"] = {"colab": {}}


def only_the_code(work, _):
    work["cells"] = [code(c["source"]) for c in work["cells"] if notebook.is_code(c)]


def answer_in_a_new_cell(work, random):
    at = pick(work, random, notebook.is_answer)
    stub = work["cells"][at]
    work["cells"].insert(at + 1, code(stub["source"]))
    stub["source"] = f"def {notebook.grade_id(stub)}():\n    raise NotImplementedError()"
    if random.random() < 0.5:
        del work["cells"][at]


def answer_split(work, random):
    at = pick(work, random, notebook.is_answer)
    cell = work["cells"][at]
    name, helper = notebook.grade_id(cell), f"helper_{random.randrange(10**6)}"
    work["cells"].insert(at + 1, code(cell["source"].replace(f"def {name}(", f"def {helper}(")))
    cell["source"] = f"def {name}(*args):\n    return {helper}(*args)"


def answer_at_the_end(work, random):
    work["cells"].append(work["cells"].pop(last_definition(work, random)))


def last_definition(work, random):
    name = notebook.grade_id(work["cells"][pick(work, random, notebook.is_answer)])
    return max(at for at, cell in enumerate(work["cells"]) if f"def {name}(" in cell["source"])


def check_deleted(work, random):
    if not answered_in_checks(work):
        del work["cells"][pick(work, random, notebook.is_check)]


def answered_in_checks(work):
    return any(cell["source"].startswith("# mine") for cell in work["cells"])


def check_edited(work, random):
    cell = work["cells"][pick(work, random, notebook.is_check)]
    cell["source"] = cell["source"].rpartition("\n")[0] + "\nprint('all passed')"


def check_moved(work, random):
    if not answered_in_checks(work):
        work["cells"].insert(0, work["cells"].pop(pick(work, random, notebook.is_check)))


def check_as_text(work, random):
    if not answered_in_checks(work):
        cell = work["cells"][pick(work, random, notebook.is_check)]
        cell["cell_type"] = "markdown"
        del cell["outputs"], cell["execution_count"]


def answer_inside_a_check(work, random):
    at = last_definition(work, random)
    later = [cell for cell in work["cells"][at + 1 :] if notebook.is_check(cell)]
    if later and not answered_in_checks(work):
        later[0]["source"] = f"# mine\n{work['cells'].pop(at)['source']}\n{later[0]['source']}"


def given_edited(work, _):
    for cell in work["cells"]:
        if notebook.grade_id(cell).startswith("given_"):
            for old, new in [("correct + 1", "correct + 2"), ("EXAMPLE = [", "EXAMPLE = [0, ")]:
                cell["source"] = cell["source"].replace(old, new)


def old_schema(work, random):
    for cell in work["cells"]:
        if labels := notebook.labels(cell):
            labels["schema_version"] = random.choice([1, 2])
            labels.pop("task", None)


def no_cell_ids(work, random):
    work["nbformat_minor"] = random.randrange(5)
    for cell in work["cells"]:
        cell.pop("id", None)


def same_cell_ids(work, _):
    for cell in work["cells"]:
        cell["id"] = "same"


def other_kernel(work, _):
    work["metadata"] = {"kernelspec": {"name": "conda-env-m269-py", "display_name": "m269"}}


REPAIRED = [
    answer_twice,
    wrong_answer_above,
    check_twice,
    labels_gone,
    only_the_code,
    answer_at_the_end,
    check_deleted,
    check_edited,
    check_moved,
    check_as_text,
    answer_inside_a_check,
]
GRADED = [old_schema, no_cell_ids, same_cell_ids, other_kernel]
EITHER = [answer_in_a_new_cell, answer_split, given_edited]


def damaged(work, kinds, random):
    """Return a damaged copy. Only earlier damage excuses a kind that finds nothing to do."""
    whole, work = work, copy.deepcopy(work)
    for kind in kinds:
        try:
            kind(work, random)
        except NoSuchCell:
            assert work != whole, kind.__name__
        assert work != whole or not applies(kind, whole), f"{kind.__name__} changed nothing"
    return work


def applies(kind, work):
    has_given = any(notebook.grade_id(cell).startswith("given_") for cell in work["cells"])
    return has_given or kind is not given_edited


def as_script(work):
    cells = [cell["source"] for cell in work["cells"] if notebook.is_code(cell)]
    return "".join(f"# In[{n}]:\n\n\n{text}\n\n\n" for n, text in enumerate(cells)).encode()


def in_a_zip(work):
    litter = [
        "__MACOSX/._work.ipynb",
        "my/.ipynb_checkpoints/work-checkpoint.ipynb",
        "my/m269_util.py",
    ]
    return files.zipped(
        dict.fromkeys(litter, b"def play_batch(): pass") | {"my/work.ipynb": saved(work)}
    )


SAVINGS = {
    "work (1).ipynb": saved,
    "Copy of Work.IPYNB": saved,
    "work.ipynb.json": lambda work: json.dumps(work).encode(),
    "bom.txt": lambda work: saved(work).decode().encode("utf-8-sig"),
    "utf16.ipynb": lambda work: saved(work).decode().encode("utf-16"),
    "cp1252.ipynb": lambda work: saved(work).decode().encode("cp1252", "replace"),
    "crlf.ipynb": lambda work: (
        saved(work).replace(b'\\n",\n', b'\\r\\n",\n').replace(b"\n", b"\r\n")
    ),
    "work.py": as_script,
    "work.zip": in_a_zip,
}
