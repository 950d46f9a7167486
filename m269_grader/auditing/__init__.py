"""`m269 check`: how good an assignment's tests are, judged before any student meets them.

Start with `audit`, which gathers what these find:

- `soundness`: the tests that the model answer fails, or that the blank release passes.
- `luck`: those whose outcome depends on chance, as `dice` sees from inside the sandbox.
- `machine`: those that use the clock, the date or the system.
- `survivors`: small changes to the model answer, or *mutants*, that no test catches. In the
  sandbox, `mutating` finds them, and `asserting` writes an assertion for each.
"""
