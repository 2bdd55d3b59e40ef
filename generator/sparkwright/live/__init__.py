"""Talking to a cluster from the command line."""
