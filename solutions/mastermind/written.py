"""The model answer and rubric for the algorithm in words."""

from solutions import Item, Written

ALGORITHM = Written(
    model="""\
1. let *filtered* be the empty sequence
2. for each *candidate* in *candidates*:
   1. if colours(*guess*, *candidate*) = *col* and
      positions(*guess*, *candidate*) = *pos*:
      1. append *candidate* to *filtered*
3. sort *filtered* in ascending order
""",
    rubric=[
        Item("Starts with an empty output, and goes through every candidate."),
        Item("Compares both counts with *col* and *pos*, and needs both to match."),
        Item("Collects just the matching candidates, and removes none from *candidates*."),
        Item("Ends with the output in ascending order."),
        Item("Is in Python, in place of numbered steps in words.", at_most=2),
        "Sorting first also counts as ending in order.",
    ],
)
