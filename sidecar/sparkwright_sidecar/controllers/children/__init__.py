"""The controller of every kind that only declares children: SparkCluster and SparkConnect.

Such a kind supplies one pure function, from its object to a `Declaration`. Each child that differs from it is read
live, and an edit is rehearsed as a dry run. If the API server would refuse any part of the edit, no part is written:
what runs is left as it is, and only repairs to what was declared before go ahead.
"""
