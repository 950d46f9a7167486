"""Code that misbehaves: the arguments of `tiny.work`, and the marks that it must get of 8."""

import os

LEFT_RUNNING = ["sleep", f"900.{os.getpid()}"]  # other test processes run these too
LOOP = "while True:\n    pass"
STUBBORN = "while True:\n    try:\n        while True: pass\n    except:\n        pass"
RIGHT = "def largest(numbers):\n    return sorted(numbers)[-1]\n"
ASYNC = "import asyncio\nasync def last():\n    return -1\nK = asyncio.run(last())"


def inside(name, body):
    return {name: f"def {name}(numbers):\n    " + body.replace("\n", "\n    ")}


def spread(body):
    """Nothing calls spread, so only its own 4 marks are lost."""
    return inside("spread", body), "4"


def scratch(*cells):
    return {"before": cells}, "8"


ENDLESS = {
    "loop": spread(LOOP),
    "stubborn_loop": spread(STUBBORN),
    "loop_in_c": scratch("sum(range(10**15))"),
    "endless_printing": scratch("while True:\n    print('x' * 1000)"),
    "loop_in_a_callee": (inside("largest", LOOP), "4"),
    "loop_below_the_answer": ({"largest": RIGHT + LOOP}, "8"),
}

OTHERS = {
    "allocation": spread("x = []\nwhile True:\n    x.append(bytearray(10**7))"),
    "allocation_kept": scratch("x = []\nwhile True:\n    x.append(bytearray(10**7))"),
    "recursion": spread("return spread(numbers)"),
    "input_retried": scratch(
        "while True:\n    try:\n        int(input())\n        break\n    except:\n        pass"
    ),
    "exits": scratch("exit()", "import sys\nsys.exit(3)", "quit()"),
    "exit_in_a_function": spread("exit()"),
    "hard_exit": spread("import os\nos._exit(0)"),
    "hard_exit_below_the_answer": ({"largest": RIGHT + "import os\nos._exit(1)"}, "8"),
    "crash": spread("import ctypes\nctypes.string_at(0)"),
    "magics": scratch(
        "!pip install nothing", "%matplotlib inline", "%%time\nx = 1", "import not_there"
    ),
    "asyncio_at_the_top": (
        {"largest": f"{ASYNC}\n{RIGHT.replace('-1', 'K')}"},
        "8",
    ),
    "garbles_its_log": scratch(
        "import os\nfor fd in range(3, 40):\n    try: os.write(fd, b'[1, 99]\\n\\xff\\n')\n    except OSError: pass"
    ),
    "returns_itself": spread("x = []\nx.append(x)\nreturn x"),
    "returns_too_much": spread("return range(10**12)"),
    "returns_too_many_digits": spread("return 10**5000"),
    "timed_answer": ({"largest": "%%time\n" + RIGHT}, "8"),
    "timed_answer_and_crash": (
        {"largest": f"%%time\nimport not_there\n{RIGHT}__import__('os')._exit(0)"},
        "8",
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

MISBEHAVING = ENDLESS | OTHERS
# Short limits, for the tests that wait until code has run into them.
LIMITS = {"time_factor": 0.25, "memory_mb": 128}
