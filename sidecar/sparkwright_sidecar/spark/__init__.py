"""Pure functions from a spec to pods, configuration and Services.

Nothing here does I/O or reads the clock, so `lint`, `preview` and the controllers run the same code and cannot
disagree. Each kind has a package, which reads the object into a checked form, or raises `InvalidSpec` with every
error, and then builds plain dicts from that form. Its `offline` module is what the commands call.
"""
