import importlib
import sys

import pytest

from wardwatch.storage import code_version

STEPS = '''
import functools

LIMIT = 3

def register(**options):
    return lambda function: function

def scale(factor):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(step):
            return factor * function(step)
        return wrapper
    return decorate

def negate(function):
    def wrapper(step):
        return -function(step)
    return wrapper

class Model:
    rate = 0.1

    def fit(self, step):
        return self.predict(step)

    def predict(self, step):
        return "risk"

    def __call__(self, step):
        return self.fit(step)

@register(group="training")
def train(step, seed=7):
    """Trains."""
    from plugin.study.training import fit
    fit(LIMIT)

def report(step):
    from .pages import write

def evaluate(step):
    return Model().fit(step)

@scale(2)
def scaled(step):
    return 10

@negate
def negated(step):
    return 20

def build_closure():
    offset = 30
    return lambda step: offset

first, second = (lambda step: step + 100), (lambda step: step + 200)
method, instance, closure = Model().fit, Model(), build_closure()
bound = functools.partial(report, step=41)
'''
STEP_NAMES = ["train", "report", "evaluate", "scaled", "negated", "first", "second"]
STEP_NAMES += ["method", "instance", "closure", "bound"]
MODEL_USERS = {"evaluate", "method", "instance"}
FILES = {
    "__init__.py": "",
    "steps.py": STEPS,
    "study/__init__.py": "",
    "study/training.py": '"""Fits."""\nfrom plugin.study import folds  # A comment.\n',
    "study/folds.py": "COUNT = 5",
    "study/unused.py": "COUNT = 5",
    "pages/__init__.py": "",
    "pages/templates/page.html": "<p>",
}


@pytest.fixture
def compute_digests(tmp_path, monkeypatch):
    """Install `files` as the package `plugin`, and return the digest of each of its steps."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    # As in a new process. The cache on disk stays in use, and must notice each change.
    for name in ("_scan_module", "_index_functions", "_hash_function"):
        monkeypatch.setattr(code_version, name, getattr(code_version, name).__wrapped__)

    def compute(files):
        for name, content in files.items():
            (tmp_path / "plugin" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "plugin" / name).write_text(content)
        importlib.invalidate_caches()
        steps = importlib.import_module("plugin.steps")
        del sys.modules["plugin"], sys.modules["plugin.steps"]
        digests = {name: code_version.compute_function_digest(getattr(steps, name)) for name in STEP_NAMES}
        return digests | {"module": code_version.compute_module_digest("plugin.study.training")}

    return compute


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("study/training.py", "import folds", "import unused", {"train", "module"}),
        ("study/folds.py", "5", "6", {"train", "module"}),
        ("study/unused.py", "5", "6", set()),
        ("study/training.py", "A comment.", "Another.", set()),
        ("study/training.py", "Fits.", "Fits a model.\n", set()),
        ("pages/templates/page.html", "<p>", "<b>", {"report", "bound"}),
        ("steps.py", "LIMIT = 3", "LIMIT = 4", {"train"}),
        ("steps.py", "LIMIT = 3", "# A comment.\nLIMIT = (3)\ndef other(): pass", set()),
        ("steps.py", "Trains.", "Trains a model.", set()),
        ("steps.py", 'group="training"', 'group="models"', set()),
        ("steps.py", "seed=7", "seed=8", {"train"}),
        ("steps.py", '"risk"', '"score"', MODEL_USERS),
        ("steps.py", "rate = 0.1", "rate = 0.2", MODEL_USERS),
        ("steps.py", "@scale(2)", "@scale(3)", {"scaled"}),
        ("steps.py", "factor *", "factor +", {"scaled"}),
        ("steps.py", "return 20", "return 21", {"negated"}),
        ("steps.py", "-function", "+function", {"negated"}),
        ("steps.py", "+ 100", "+ 101", {"first"}),
        ("steps.py", "+ 200", "+ 201", {"second"}),
        ("steps.py", "offset = 30", "offset = 31", {"closure"}),
        ("steps.py", "step=41", "step=42", {"bound"}),
    ],
)
def test_an_edit_changes_the_digest_of_exactly_the_steps_that_use_it(
    compute_digests, file, old, new, expected
):
    assert old in FILES[file]

    before, after = compute_digests(FILES), compute_digests({file: FILES[file].replace(old, new)})

    assert {name for name in before if before[name] != after[name]} == expected
