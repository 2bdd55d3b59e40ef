"""How namespaces share what there is only so much of: workers, request tokens, senders of Events."""

from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


def is_within_share(held: int, free: int, *, shared: bool) -> bool:
    """Whether a namespace may take one more. One alone thus stops at half, and two at a third each: some stay free."""
    return free > (held if shared else 0)


class Turns(Generic[T]):
    """Items wait in lanes for one of a fixed number of places. Lanes take turns, within their namespace's share."""

    def __init__(self, places: int, start: Callable[[T], None], *, shared: bool) -> None:
        """`start` is given each item that gets a place. `shared` is false if there can be only one namespace."""
        self._free, self._start, self._shared = places, start, shared
        self._lanes: OrderedDict[tuple[str, Hashable], deque[T]] = OrderedDict()
        self.held = Counter[str]()
        """Places, by namespace."""

    def add(self, namespace: str, item: T, lane: Hashable = None) -> None:
        self._lanes.setdefault((namespace, lane), deque()).append(item)
        self._fill_places()

    def done(self, namespace: str) -> None:
        """Hand a place back."""
        self._free += 1
        self.held[namespace] -= 1
        if not self.held[namespace]:
            del self.held[namespace]
        self._fill_places()

    def _fill_places(self) -> None:
        while self._free and (lane := next(filter(self._has_room, self._lanes), None)):
            items = self._lanes.pop(lane)
            item = items.popleft()
            if items:
                self._lanes[lane] = items
            self._free -= 1
            self.held[lane[0]] += 1
            self._start(item)

    def _has_room(self, lane: tuple[str, Hashable]) -> bool:
        return is_within_share(self.held[lane[0]], self._free, shared=self._shared)
