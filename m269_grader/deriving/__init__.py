"""The front end for an assignment that nbgrader alone made, which the docs call *plain*.

The instructor writes nothing for us. Each test cell becomes a check whose one case is that the cell
runs, and the model answer comes from the source notebook.
"""
