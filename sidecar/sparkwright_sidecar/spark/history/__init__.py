"""From a SparkHistoryServer to its objects and its status, and to what a job needs in order to log there."""
