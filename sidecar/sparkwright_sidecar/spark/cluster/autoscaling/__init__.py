"""How many workers each group with `autoscaling` needs, and which of them may go. No I/O.

`pages` parses what the master says, `fleet` joins it with the pods, and `demand` shares the applications' wants among
the groups. `decide` then grows a group, or has `drain` shrink it.
"""
