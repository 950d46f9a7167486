"""Watching a student's code from inside: how much work it does, and what it calls.

A tracer sees neither a slice nor what a built-in is given, so the code is rewritten to report them.

- A *step* is a call, a turn of a loop, or one item that a built-in goes through, copies or moves.
- A *site* is a place in the code at which steps may be taken. `rewriting` finds the sites, and
  makes each of them report to a *meter*. `covering` swaps that code into the functions.
- The `meter` adds up the steps at each site. A built-in's come from its *price*, in `costs`. Other
  steps come from `operators`, `comparisons`, `subscripts`, `arrays` and `relay`. Most depend on
  `sizes`.
- A call is *unseen* if it has no price and may work in C. `libraries` tells which those are.
- An *aside* is a print, an assert, or code that is there only for those, such as a call of a
  *reporter*: a function with no other effect. `debugging` finds the asides that do no real work,
  and they are skipped while steps are counted. It asks `effects` what a function does, `containers`
  what a statement changes, `reliance` and `variables` whether that is used later, and `arguments`
  which parts of a call are only shown.
- An aside is *doubtful* if it may be work after all. It is counted, but can't fail the code by
  itself. `suspects` finds most of these, and `shown` the values that are kept just to be printed.
- A *series* is one call at sizes that double. `runs` makes the call at each size, `growth` records
  the steps, and `trends` says whether they are within a bound.
- A *rule* forbids a function, or asks for recursion, and a *breach* is a failure to keep to it.
  `rules` states them, and the meter has a `watcher` look out for breaches.
- *Given* code came with the notebook. It breaks no rule, and its steps count for its caller.
"""
