"""From a SparkApplication to the objects that spark-submit would create for it. Start at `submission`.

A job takes three forms. `ParsedJob` is the typed spec with the operator's settings. `JobPlan` adds what every attempt
shares: the merged properties (`conf_merge`) and the executors' template. `SubmissionObjects` is what one attempt
creates. Checking is building: each step reports to `Findings`, and each value remembers the field that it came from.
"""
