"""From observations to marks.

A notebook is run as a `program`. The `judge` scores hidden cases by the weights of requirements,
and `cell_scores` scores a test cell by nbgrader's rule.
A `trial` tries one check again, on an edited program or with stand-ins for the student's helpers.

`score` is the summary. It applies `follow_through`, so that one fault costs once, and asks
`missing_features`, `sandbox_limits` and `tampering` whether a person must give the marks.
"""
