"""One clear line for each way in which a request can fail."""

from collections.abc import Callable
from typing import TypeVar

from sparkwright.live.client import ApiError, Client, Unreachable
from sparkwright.text import harmless, shorten

T = TypeVar("T")

_LONGEST = 1500


def describe_failure(error: ApiError | Unreachable, client: Client) -> str:
    if isinstance(error, Unreachable):
        return harmless(shorten(str(error), _LONGEST))
    if error.status == 401:
        return harmless(f"the cluster at {client.server} does not accept your credentials; sign in again")
    return describe_refusal(error)


def describe_refusal(error: ApiError) -> str:
    message = shorten(str(error), _LONGEST)
    if error.status == 403 and "cannot " in message:
        message = f"missing permission: {message.partition('is forbidden: ')[2] or message}"
    elif error.reason == "UnknownKind":
        message += "; is its CRD installed, and is this the right context?"
    return harmless(message)


def if_possible(read: Callable[[], T]) -> T | None:
    """For details that an answer can do without, such as those that the user may not read."""
    try:
        return read()
    except ApiError:
        return None
