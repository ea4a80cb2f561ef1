import subprocess
import sys


def test_scoring_does_not_import_scikit_learn():
    code = "import sys, wardwatch.services.score, wardwatch.studies.ward.scoring; print(*sys.modules)"

    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert "xgboost" in modules
    assert "sklearn" not in modules
