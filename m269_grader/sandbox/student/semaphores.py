"""Letting `multiprocessing` work in the sandbox.

Its locks and shared values are files in /dev/shm, which every program shares, and so the sandbox
hides. Processes that are forked need no file: they inherit the memory that holds the lock.
"""

import ctypes
import mmap
from importlib import import_module
from types import ModuleType
from typing import Any

from m269_grader.sandbox.student.importing import after_import

SIZE = 256  # bytes, which is more than any C library's sem_t


def keep_in_memory() -> None:
    """Have `multiprocessing` fork its processes, and use nothing in /dev/shm."""
    after_import("multiprocessing", _use_unnamed_semaphores)
    after_import("multiprocessing.heap", lambda heap: heap.Arena._dir_candidates.clear())


def _use_unnamed_semaphores(multiprocessing: ModuleType) -> None:
    """Replace the locks of `multiprocessing` with ones that live in shared memory."""
    native: Any = import_module("_multiprocessing")
    named, kept = native.SemLock, []

    class SemLock(named):  # type: ignore[misc, valid-type]
        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            if not unlink:  # it is for a process that isn't forked, which must find it by name
                return named(kind, value, maxvalue, name, unlink)
            memory = mmap.mmap(-1, SIZE)
            address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
            ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, ctypes.c_uint(value))
            lock = named._rebuild(address, kind, maxvalue, None)
            kept.append((memory, lock))  # Python would close it as if it had a name
            return lock

    native.SemLock = SemLock
    if (usual := multiprocessing.context._default_context)._default_context._name != "fork":
        usual._default_context = multiprocessing.get_context("fork")  # as before Python 3.14
