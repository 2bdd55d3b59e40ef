"""From a SparkCluster to its master, its workers and its status.

`reading` checks the spec and sizes the workers; `objects` lists the children. A change to a pod template restarts its
pods, so each daemon gets only what it reads (`conf`), and what an earlier release built is kept (`upgrading`).
"""
