"""The pipeline: repair, run, judge and record. nbgrader's own commands go through it too."""
