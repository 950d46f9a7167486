"""Learning what a plain assignment's tests do, by running the model answer under them.

All of this runs in the sandbox. Start with `study`, which gives a `Study` of one notebook:

- A *subject* is a function or class that a test cell is there to test.
- The `recorder` notes each *call* of a subject, with its arguments as `values` that can be written.
- A result is *pinned* if the tests accept no other. `leniency` finds out what else they let pass.
- `functions` makes cases from a function's calls, and `varying` makes new inputs like them.
  `objects` makes short scripts for a class.
- A *secret* is a word or number that only a hidden test has. No new input has one. See `secrets`.
  Nor is one much like a hidden test's: see `novelty`.

`statements` is for the search for a fix, where only a test's own statements can judge the code.
"""
