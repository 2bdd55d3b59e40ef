"""What an edit asks for, with no I/O: a new run, an extra run, or nothing.

The controllers act on these answers, and `sparkwright plan` asks for them before the edit is made.
"""
