"""The hooks through which nbgrader's own commands, and Formgrader, do as `m269` does.

A built course's settings call `configure`, which installs the `hooks`. `marker` is what a source
notebook's check cell calls, if its instructor runs it.
"""
