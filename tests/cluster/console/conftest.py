"""The console without a browser. The fixtures are in tests/support/console.py."""

from tests.cluster.schedule.conftest import schedules  # noqa: F401
from tests.support.console import console, namespace, node, operator, other_namespace, shared, user_with  # noqa: F401
