"""What a change to manifests and values will do, told before it is made.

Each side, whether files, a Git revision or a cluster, is read into a `Side` (`side`): Spark objects as the API server
would store them, and the operators that serve them. `compare` pairs the objects. Each pair is then judged by the
reconciler's own code for its kind (`application`, `schedule`, `longrunning`), so a plan holds no rule of its own about
what starts a run or rolls a pod.
"""
