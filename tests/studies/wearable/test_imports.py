import subprocess
import sys

SCRIPT = """
import sys
import wardwatch.studies.wearable.external
import wardwatch.studies.wearable.scoring
print("torch" in sys.modules)
"""


def test_scoring_and_external_validation_do_not_load_torch():
    process = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)

    assert process.stdout.strip() == "False"
