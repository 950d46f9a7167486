"""All that runs in, or forks, the student's process. It never holds what is expected.

A `worker` forks itself, or starts a `kernel`, for each job. That process enters its `confinement`,
and then the `probe` takes the job's steps and logs what it sees.
"""
