"""The hooks for nbgrader's own commands and Formgrader."""
