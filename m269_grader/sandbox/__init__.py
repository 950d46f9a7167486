"""Running untrusted code: "these cells, then these cases", each *job* in a process of its own.

The `runner` gives jobs to *workers*, and a worker starts a confined process for each. All that runs
in, or forks, that process is in `student`. The two sides share only `protocol` and `observations`.
Nothing that is sent holds an answer or an expected value, and what comes back is only a claim.
"""
