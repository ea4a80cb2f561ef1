"""A check, and the record of which versions have passed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from wardwatch.checks.results import CheckResult, ExpectationResult
from wardwatch.core.errors import DamagedFileError, WardwatchError
from wardwatch.core.files import write_atomically
from wardwatch.storage.code_version import compute_function_digest
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.storage.versions import ArtifactVersion, BuildSpec


@dataclass(frozen=True)
class Check:
    key: str
    name: str
    description: str
    measure: Callable[[ArtifactVersion], list[ExpectationResult]]
    settings: Any = None
    """Other inputs of the result. A change makes the check run again."""
    may_be_empty: bool = False
    """Whether it passes without findings, as on a sample that is too small to validate."""

    def run(self, home: Home, version: ArtifactVersion) -> CheckResult:
        if cached_result := self.read_result(home, version.id):
            return cached_result
        from wardwatch.checks.gx_validation import validate_expectations

        expectations = self.measure(version)
        is_exempt = self.may_be_empty and not expectations
        result = (
            CheckResult(failed=[], succeeded=[])
            if is_exempt
            else validate_expectations(self.name, expectations)
        )
        write_atomically(self._get_result_path(home, version.id), result.model_dump_json())
        return result

    def read_result(self, home: Home, version_id: str) -> CheckResult | None:
        result_path = self._get_result_path(home, version_id)
        try:
            return CheckResult.model_validate_json(result_path.read_bytes()) if result_path.exists() else None
        except ValidationError:
            raise DamagedFileError(result_path, "Delete it, and `wardwatch run` repeats the check.") from None

    def _get_result_path(self, home: Home, version_id: str) -> Path:
        digest = compute_fingerprint(
            [home.digests.serialize_settings(self.settings), compute_function_digest(self.measure)]
        )
        return home.warehouse.root / self.key / "checks" / version_id / f"{self.name}-{digest}.json"


def require_passed(home: Home, spec: BuildSpec, checks: Iterable[Check]) -> None:
    """Raise unless `checks` have passed, in any run, on the versions that `spec` descends from."""
    for check in checks:
        result = check.read_result(home, spec.ancestors[check.key])
        if result is None:
            problem = "has not run on this version. Run the check first."
            raise _build_error(spec.key, check, problem)
        if not result.passed:
            raise _build_error(spec.key, check, f"failed: {result}")


def raise_for_failed_checks(home: Home, key: str, checks: Iterable[Check]) -> None:
    """Raise if one of `checks` failed on the current version of its table.

    The failure stopped that run, so the inputs of `key` may still descend from an earlier version.
    """
    catalog = home.warehouse.read_catalog()
    for check in checks:
        result = check.read_result(home, catalog[check.key]) if check.key in catalog else None
        if result is not None and not result.passed:
            raise _build_error(key, check, f"failed: {result}")


def _build_error(key: str, check: Check, problem: str) -> WardwatchError:
    return WardwatchError(f"{key} was not built: the check `{check.name}` on {check.key} {problem}")
