"""`sparkwright advise`: what a job's runs used, by their event logs, and the size that would fit."""
