"""Typed readings of the Spark objects, with no I/O.

The controllers and the commands ask the same questions: what state is it in, what holds it up, is a rerun pending. Each
is answered once, here. A view takes an object as the API server returns it, whoever wrote its status, and does not
validate the spec: a job is followed to its end even while an edit of it is invalid.
"""
