"""Scripts that take each kind of sample class on a random walk."""

from random import Random

from tests.samples import samples

METHODS = {  # the one that adds, the one that takes, and those that only look
    "Stack": ("push", "pop()", ["peek()", "size()"]),
    "Queue": ("enqueue", "dequeue()", ["front()", "size()"]),
    "Bag": ("add", "discard({})", ["count({})", "size()"]),
    "MinHeap": ("add", "pop_min()", ["size()"]),
}


def classes(name):
    """Return the facts and the code of each sample of one kind. The first is right."""
    return [(facts, code) for facts, code in samples("classes") if facts["name"].startswith(name)]


def walks(name):
    add, take, looks = METHODS[name]
    random = Random(0)
    for size in [1, 2, 3, 4, 6, 9, 14, 20] * 4:
        items = [random.randrange(size + 1) for _ in range(size)]
        lines = [f"x = {name}()", f"for item in {items}: x.{add}(item)"]
        taken = [f"x.{take.format(each)}" for each in items]
        half = [*lines, *taken[: size // 2], f"x.{add}(1)"]
        yield "\n".join([*lines, f"[{', '.join(taken)}, x.size()]"])
        yield "\n".join([*half, f"[{', '.join(taken[size // 2 :])}]"])
        turns = f"for item in {items * 3}: x.{add}(item); x.{add}(item); seen += [x.{take.format('item')}]"
        yield "\n".join([lines[0], "seen = []", turns, "seen"])
        yield f"{lines[0]}\nx.{add}(1)\nx.{looks[0].format(2)}"
        yield f"{lines[0]}\ntry: {taken[0]}\nexcept Exception: x.{add}(1)\nx.size()"
        yield from ("\n".join([*half, f"x.{look.format(items[-1])}, x.size()"]) for look in looks)


def errors(name):
    add, take, looks = METHODS[name]
    calls = [take, *(each for each in looks if each in ("peek()", "front()"))]
    for start in (f"x = {name}()", f"x = {name}(); x.{add}(1); x.{take.format(1)}"):
        yield from (f"{start}; x.{each.format(1)}" for each in calls)
