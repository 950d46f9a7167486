"""The front end for exercises in our own format: a notebook, and a package of `solutions`.

`build` is the summary. It has `compose` make each source notebook, for which `prepare` turns the
author's checks into ours, and `verify` tries that before anything is written. `assignment` then
reads a built exercise back for the grader.
"""
