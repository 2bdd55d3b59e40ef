"""A schedule as ticks and runs. No I/O but reading the zone database.

`validation` reads the object, `grammar` its cron expression, and `ticks` turns that into instants in UTC, across
changes of the clocks. `runs` names a run after its tick, so that creating it twice collides.
"""
