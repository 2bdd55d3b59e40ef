"""From a SparkConnect to its server and its status.

`reading` checks the spec; `course` says whether the server should run; `objects` lists the children. The server is a
bare pod, as in Kubeflow's operator. It carries a hash of what the user wrote, so an edit replaces it and an upgrade of
the operator does not.
"""
