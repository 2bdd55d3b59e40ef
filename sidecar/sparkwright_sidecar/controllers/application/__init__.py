"""The SparkApplication controller.

A job runs in attempts, each with one driver pod. The pod is created with a scheduling gate, its UID is written to the
status, and only then is the gate lifted. So no driver starts that is not on record, and one on record is never made
again, whatever crashes or races. The next attempt starts only when the last driver is gone.
"""
