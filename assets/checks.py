"""Our checks as Dagster's blocking asset checks."""

from collections.abc import Iterable, Iterator

import dagster as dg

from assets.metadata import call_with_redacted_errors, log, render_table, to_asset_key
from wardwatch.checks.check import Check
from wardwatch.checks.results import CheckResult
from wardwatch.storage.home import Home


def build_check_assets(checks: Iterable[Check]) -> list[dg.AssetsDefinition]:
    by_key: dict[str, list[Check]] = {}
    for check in checks:
        by_key.setdefault(check.key, []).append(check)
    return [_build_multi_check(key, key_checks) for key, key_checks in by_key.items()]


def _build_multi_check(key: str, checks: list[Check]) -> dg.AssetsDefinition:
    specs = [
        dg.AssetCheckSpec(check.name, asset=to_asset_key(key), description=check.description, blocking=True)
        for check in checks
    ]

    @dg.multi_asset_check(
        name=f"{key.replace('/', '__')}__{checks[0].name}_checks", specs=specs, can_subset=True
    )
    def run(
        context: dg.AssetCheckExecutionContext, home: dg.ResourceParam[Home]
    ) -> Iterator[dg.AssetCheckResult]:
        names = {selected.name for selected in context.selected_asset_check_keys}
        selected = [check for check in checks if check.name in names]
        version = call_with_redacted_errors(lambda: home.warehouse.get_current(key))
        results = call_with_redacted_errors(lambda: [check.run(home, version) for check in selected])
        for check, result in zip(selected, results, strict=True):
            log.info("%s: check %s %s", key, check.name, "passed" if result.passed else "failed")
            yield dg.AssetCheckResult(
                asset_key=to_asset_key(key),
                check_name=check.name,
                passed=result.passed,
                description=str(result),
                metadata={"version": version.id, "expectations": render_expectations_table(result)},
            )

    return run


def render_expectations_table(result: CheckResult) -> dg.MetadataValue:
    rows = [
        (status, expectation.subject, expectation.group, expectation.observed_text, expectation.limits_text)
        for status, expectations in [("FAILED", result.failed), ("met", result.succeeded)]
        for expectation in expectations
    ]
    return render_table(["Result", "What", "Where", "Observed", "Expected"], rows)
