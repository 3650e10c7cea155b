"""Finds a faulty line, by searching for a small change that makes the student's code right.

All of this runs in the grader, which only edits text and judges results. The edited code runs in
a worker, through `runtime/trials.py`.
"""
