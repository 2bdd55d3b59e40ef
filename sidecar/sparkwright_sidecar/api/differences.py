"""The ways in which a manifest that Kubeflow's operator runs behaves otherwise here. The manual has a row for each."""

from enum import StrEnum


class Difference(StrEnum):
    # Refused.
    SPARK_2 = "spark-2"
    CLIENT_MODE = "client-mode"
    TEMPLATE_FILE = "template-file"
    OPERATOR_FILES = "operator-files"
    OTHER_CLUSTER = "other-cluster"
    TOKENS = "tokens"
    FEATURE_STEPS = "feature-steps"
    UNDECLARED_VOLUME = "undeclared-volume"
    STRICTER_VALUES = "stricter-values"
    SIZE = "size"
    # Run otherwise, with a warning.
    EXECUTOR_MEMORY_LIMIT = "executor-memory-limit"
    SPARK_WINS = "spark-wins"
    TEMPLATE_OWNERS = "template-owners"
    UNEXPOSED_METRICS = "unexposed-metrics"
    MISPLACED_FIELD = "misplaced-field"
    TTL_IN_GIT = "ttl-in-git"
    # Run otherwise, as the manifest says.
    SPARK_DEFAULTS = "spark-defaults"
    FIRST_EXECUTORS = "first-executors"
    EXECUTOR_ACCOUNT = "executor-account"
    CONTAINER_NAME = "container-name"
    TEMPLATE_VOLUME = "template-volume"
    JAVA_OPTIONS = "java-options"
    NODE_NAME = "node-name"
    CLAIM_MODE = "claim-mode"
    GANG_SIZE = "gang-size"
    RETRY_WAIT = "retry-wait"
    NEW_FIELDS = "new-fields"
    CONCURRENCY = "concurrency"
    TIME_ZONE = "time-zone"
