"""The console on the sandbox, with a simulated day of jobs: `python -m sparkwright.demo`."""
