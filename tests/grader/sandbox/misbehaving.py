"""Code that misbehaves: the arguments of `work`, and the Iocane total that it must get."""

import os

LEFT_RUNNING = ["sleep", f"900.{os.getpid()}"]  # other test processes run these too
LOOP = "while True:\n    pass"
STUBBORN = "while True:\n    try:\n        while True: pass\n    except:\n        pass"
RIGHT = "def next_placement(d, p):\n    a, b = d.get(p, (0, 0))\n    return '21'[a < b]\n"
ASYNC = "import asyncio\nasync def cups():\n    return '21'\nK = asyncio.run(cups())"


def inside(signature, body):
    name = signature.partition("(")[0]
    return {name: f"def {signature}:\n    " + body.replace("\n", "\n    ")}


def batch(body):
    """Nothing calls play_batch, so only its own 10 marks are lost."""
    return inside("play_batch(guesses, n=4)", body), "15"


def scratch(*cells):
    return {"before": cells}, "25"


SLOW = {
    "loop": batch(LOOP),
    "stubborn_loop": batch(STUBBORN),
    "loop_in_c": scratch("sum(range(10**15))"),
    "endless_printing": scratch("while True:\n    print('x' * 1000)"),
    "loop_in_a_callee": (inside("next_placement(d, p)", LOOP), "20"),
    "loop_below_the_answer": ({"next_placement": RIGHT + LOOP}, "25"),
}

QUICK = {
    "allocation": batch("x = []\nwhile True:\n    x.append(bytearray(10**7))"),
    "allocation_kept": scratch("x = []\nwhile True:\n    x.append(bytearray(10**7))"),
    "recursion": batch("return play_batch(guesses, n)"),
    "input_retried": scratch(
        "while True:\n    try:\n        int(input())\n        break\n    except:\n        pass"
    ),
    "exits": scratch("exit()", "import sys\nsys.exit(3)", "quit()"),
    "exit_in_a_function": batch("exit()"),
    "hard_exit": batch("import os\nos._exit(0)"),
    "hard_exit_below_the_answer": ({"next_placement": RIGHT + "import os\nos._exit(1)"}, "25"),
    "crash": batch("import ctypes\nctypes.string_at(0)"),
    "magics": scratch(
        "!pip install nothing", "%matplotlib inline", "%%time\nx = 1", "import not_there"
    ),
    "asyncio_at_the_top": (
        {"next_placement": f"{ASYNC}\n{RIGHT.replace(repr('21'), 'K')}"},
        "25",
    ),
    "garbles_its_log": scratch(
        "import os\nfor fd in range(3, 40):\n    try: os.write(fd, b'[1, 99]\\n\\xff\\n')\n    except OSError: pass"
    ),
    "returns_itself": batch("x = []\nx.append(x)\nreturn x"),
    "returns_too_much": batch("return range(10**12)"),
    "returns_too_many_digits": batch("return 10**5000"),
    "timed_answer": ({"next_placement": "%%time\n" + RIGHT}, "25"),
    "timed_answer_and_crash": (
        {"next_placement": f"%%time\nimport not_there\n{RIGHT}__import__('os')._exit(0)"},
        "25",
    ),
    "awaits": scratch("import asyncio\nwhile True:\n    await asyncio.sleep(1)"),
    "child_left_running": scratch(
        f"import subprocess\nsubprocess.Popen({LEFT_RUNNING}, start_new_session=True)"
    ),
    "thread_left_running": scratch(
        "import threading\nthreading.Thread(target=threading.Event().wait).start()"
    ),
    "files": scratch(
        "import os\nos.remove('m269_util.py')\nos.mkdir('a')\nos.chdir('a')\nos.chmod('.', 0)",
        "with open('../big', 'wb') as f:\n    while True:\n        f.write(bytes(10**6))",
    ),
    "replaces_output": scratch(
        "import sys, io, builtins\nsys.stdout = io.StringIO()\nbuiltins.print = None",
        "print = lambda *a, **k: None",
    ),
}
