"""A module for each learning-management system. To add a system, add its module."""

from importlib import import_module
from pkgutil import iter_modules

from m269_grader.lms.system import System

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

SYSTEMS = tuple(sorted(System.__subclasses__(), key=lambda each: each.vagueness))
