"""The coach in a notebook whose tests are the instructor's own `assert` statements.

`watcher` is told of each cell that IPython runs, and knows a test cell by its text. If that fails,
`failed` shows the values and the help. If it passes, `advice` tries new inputs. `briefing` has what
the handout knows of the notebook.
"""
