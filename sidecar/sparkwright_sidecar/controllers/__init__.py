"""One controller for each kind, all of one shape.

A watch event only puts a key on a queue (`controller`). A worker then reconciles that key (`loop`): it observes the
caches, asks the kind's pure `decide` for a `Decision`, executes its action, and observes again. When no action is left
it writes the status (`status_writer`), and emits the Events that follow from it. A request that fails becomes a
Waiting condition and is tried again later (`setbacks`).

A cache may lag, a reconcile may be cut short at any `await`, and two replicas may act at once. So every write names
the UID or the version that it was decided on, and whatever cannot be undone is first confirmed by a live read.
"""
