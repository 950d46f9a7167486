"""Watching a student's code from inside: how much work it does, and what it calls.

A tracer sees neither a slice nor what a built-in is given, so the code is rewritten to report them.
"""
