"""What mypy must catch."""

import re
import subprocess
import sys

from tests.support.commands import CHECKOUT

# Status models keep unknown fields at run time, so only mypy stands between a typo and a lost field.
PROGRAM = """\
from sparkwright_sidecar.api.application_status import ApplicationStatus, Run

status = ApplicationStatus()
status.run = Run(spec_hash="v2:")
status.run.spec_hahs = "v2:"  # wrong
print(status.run.spec_hahs)  # wrong
status.run = Run(spec_hahs="v2:")  # wrong
status.run = Run(number="one")  # wrong
status.execution_attempts = "one"  # wrong
"""


def test_a_misspelt_or_mistyped_status_field_is_an_error(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    result = subprocess.run([sys.executable, "-m", "mypy", program], cwd=CHECKOUT, capture_output=True, text=True)
    reported = {int(line) for line in re.findall(r"program\.py:(\d+): error", result.stdout)}
    assert reported == {number for number, line in enumerate(PROGRAM.splitlines(), 1) if "wrong" in line}, result
