"""Feedback pages, the class report and marks.csv. Nothing here runs student code."""
