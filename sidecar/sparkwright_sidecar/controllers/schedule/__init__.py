"""The ScheduledSparkApplication controller.

A run is created held, recorded on the schedule with its UID, and only then released. The record is guarded by
resourceVersion and moves `settledThrough` past the tick. So whatever crashes, races or wakes late, and even after
the run is pruned, a second run for that tick can be created but never recorded, and so never starts.
"""
