"""The model answer and rubric for the algorithm in words."""

from solutions import Written

ALGORITHM = Written(
    model="""\
1. let *filtered* be the empty sequence
2. for each *candidate* in *candidates*:
   1. if colours(*guess*, *candidate*) = *col* and
      positions(*guess*, *candidate*) = *pos*:
      1. append *candidate* to *filtered*
3. sort *filtered* in ascending order
""",
    rubric="""\
- 1 mark: starts with an empty output, and goes through every candidate.
- 1 mark: compares both counts with *col* and *pos*, and needs both to match.
- 1 mark: collects just the matching candidates, and removes none from
  *candidates*.
- 1 mark: ends with the output in ascending order. Sorting first also counts.

Give at most 2 for Python in place of numbered steps in words.
""",
)
