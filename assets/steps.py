"""Turns a function of a `StepContext` into an asset that is versioned, checked and skipped when unchanged."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import dagster as dg

from assets.columns import build_schema_metadata
from assets.metadata import (
    build_materialize_result,
    build_settings_metadata,
    call_with_redacted_errors,
    log,
    to_asset_key,
)
from assets.plots import build_plot_metadata
from assets.staleness import AssetVersioning
from wardwatch.checks.check import Check, raise_for_failed_checks, require_passed
from wardwatch.config.loader import Config
from wardwatch.storage.code_version import compute_function_digest
from wardwatch.storage.home import Home
from wardwatch.storage.results import export_results
from wardwatch.storage.steps import StepContext, build_version
from wardwatch.storage.versions import ArtifactVersion, BuildSpec
from wardwatch.web.links import LINEAGE_PATH, get_decisions_path, get_results_path

ComputeFunction = Callable[[StepContext], None]


@dataclass(frozen=True)
class StepAsset:
    key: str
    compute_fn: ComputeFunction
    inputs: Sequence[str]
    settings: Any = None
    """All that the result depends on besides its inputs and code."""
    checks: Sequence[Check] = ()
    """Must have passed on the versions that the inputs descend from."""
    shards: Sequence[str] = ()
    """Names of independent pieces, such as folds, which `compute_fn` finds in `step.shards`."""
    compute_shard: Callable[[StepContext, str], None] | None = None
    exported: bool = False
    """Its files are copied to results/<study>/."""
    image_names: Sequence[str] = ()
    """Names of PNG files among them to show in Dagster."""
    kinds: Sequence[str] = ("python",)
    description: str | None = None
    """By default, the docstring of `compute_fn`."""
    gate_checks: Sequence[Check] = ()
    """Must have passed on the same source data. Unlike an input, their asset is not in the fingerprint."""
    inherited_checks: Sequence[Check] = ()
    """The checks of the steps upstream. None may have failed on the current data."""
    links: Mapping[str, str] = field(default_factory=dict)
    """Pages below results/<study>/ that Dagster links to, by label."""
    job_name: str | None = None
    """If set, any other job skips the step, as does "Materialize all". Not for a step with shards."""

    @property
    def blocking_checks(self) -> list[Check]:
        checks = [*self.checks, *self.gate_checks, *self.inherited_checks]
        return list({(check.key, check.name): check for check in checks}.values())

    @cached_property
    def versioning(self) -> AssetVersioning:
        functions = filter(None, [self.compute_fn, self.compute_shard])
        return AssetVersioning.from_settings(
            [self.settings, self.shards], *map(compute_function_digest, functions)
        )

    @property
    def upstream_keys(self) -> list[str]:
        return [*self.inputs, *{check.key for check in self.gate_checks}]

    def build_definition(self, config: Config) -> dg.AssetsDefinition:
        asset_options: dict[str, Any] = {
            "key": to_asset_key(self.key),
            "description": self.description or self.compute_fn.__doc__,
            "group_name": self.key.partition("/")[0],
            "kinds": set(self.kinds),
            "code_version": self.versioning.code_version,
            "metadata": self.versioning.metadata,
        }
        if len(self.shards) > 1 and config.operations.is_parallel:
            return self._build_graph_asset(asset_options)

        @dg.asset(
            deps=map(to_asset_key, self.upstream_keys), output_required=not self.job_name, **asset_options
        )
        def asset(
            context: dg.AssetExecutionContext, home: dg.ResourceParam[Home]
        ) -> Iterator[dg.MaterializeResult]:
            if self.job_name in (None, context.job_name):
                yield call_with_redacted_errors(lambda: self._materialize(home))
            else:
                log.info("%s: skipped; launch the job %s to build it", self.key, self.job_name)

        return asset

    def _build_graph_asset(self, asset_options: dict[str, Any]) -> dg.AssetsDefinition:
        name = self.key.replace("/", "__")
        upstream = {key.replace("/", "__"): to_asset_key(key) for key in self.upstream_keys}
        after_inputs = dict.fromkeys(upstream, dg.In(dg.Nothing))

        def build_shard_op(shard: str) -> dg.OpDefinition:
            @dg.op(name=f"{name}__{shard}", ins=after_inputs, out=dg.Out(dg.Nothing))
            def build_shard(home: dg.ResourceParam[Home]) -> None:
                call_with_redacted_errors(
                    lambda: self._build_shard(home, self._read_inputs(home), shard, {}, ())
                )

            return build_shard

        @dg.op(name=f"{name}__whole", ins={"shards": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
        def join_shards(home: dg.ResourceParam[Home]) -> dg.Output[None]:
            result = call_with_redacted_errors(lambda: self._materialize(home))
            with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
                return dg.Output(
                    None, metadata=result.metadata, data_version=result.data_version, tags=result.tags
                )

        ins = {name: dg.AssetIn(key, dagster_type=dg.Nothing) for name, key in upstream.items()}

        @dg.graph_asset(ins=ins, **asset_options)
        def asset(**inputs: Any) -> Any:
            return join_shards(shards=[build_shard_op(shard)(**inputs) for shard in self.shards])

        return asset

    def _read_inputs(self, home: Home) -> dict[str, ArtifactVersion]:
        raise_for_failed_checks(home, self.key, self.blocking_checks)
        return home.warehouse.read_snapshot(self.inputs)

    def _materialize(self, home: Home) -> dg.MaterializeResult:
        inputs, tags = self._read_inputs(home), self.versioning.build_tags(home)
        cache: dict[str, Any] = {}
        shards = {
            shard: self._build_shard(home, inputs, shard, cache, self.shards[index + 1 :])
            for index, shard in enumerate(self.shards)
        }
        spec = self._build_spec(home, self.key, [*inputs.values(), *shards.values()], self.compute_fn)

        def compute_fn(step: StepContext) -> None:
            log.info("%s: building", self.key)
            self.compute_fn(replace(step, shards=shards, cache=cache))

        build_result = build_version(home, home.warehouse, spec, inputs, compute_fn)
        home.warehouse.publish([build_result.version])
        if self.exported:
            export_results(home, build_result.version)
        return build_materialize_result(build_result, self._build_metadata(home, build_result.version), tags)

    def _build_shard(
        self,
        home: Home,
        inputs: dict[str, ArtifactVersion],
        shard: str,
        cache: dict[str, Any],
        remaining_shards: Sequence[str],
    ) -> ArtifactVersion:
        """Stored, so that another process or a later run finds it, but never published."""
        compute_shard = self.compute_shard
        assert compute_shard is not None

        def compute_fn(step: StepContext) -> None:
            log.info("%s: building shard %s", self.key, shard)
            compute_shard(replace(step, cache=cache, remaining_shards=remaining_shards), shard)

        spec = self._build_spec(home, f"{self.key}__{shard}", list(inputs.values()), compute_shard)
        return build_version(home, home.warehouse, spec, inputs, compute_fn).version

    def _build_spec(
        self, home: Home, key: str, inputs: list[ArtifactVersion], compute_fn: Callable[..., None]
    ) -> BuildSpec:
        specs = [version.spec for version in inputs]
        spec = BuildSpec.from_inputs(
            key, specs, home.digests.serialize_settings(self.settings), compute_function_digest(compute_fn)
        )
        require_passed(home, spec, self.checks)
        profiles = home.warehouse.read_snapshot({check.key for check in self.gate_checks}).values()
        # BuildSpec.from_inputs rejects a profile that was measured on other versions of the tables.
        gated_spec = BuildSpec.from_inputs(key, [*specs, *(profile.spec for profile in profiles)], None, "")
        require_passed(home, gated_spec, self.gate_checks)
        return spec

    def _build_metadata(self, home: Home, version: ArtifactVersion) -> dict[str, Any]:
        study, metadata = self.key.partition("/")[0], {}
        paths = {label: get_results_path(study, file) for label, file in self.links.items()}
        if (version.directory / "report.html").exists():
            metadata = version.read_json("metrics")["shown"]
            paths |= {
                "report": get_results_path(study, "report.html"),
                "models": get_decisions_path(study),
                "lineage": LINEAGE_PATH,
            }
        if self.exported:
            paths["results"] = get_results_path(study)
        return {
            **metadata,
            **{label: dg.MetadataValue.url(path) for label, path in paths.items()},
            **build_plot_metadata(version.directory, self.image_names),
            **build_settings_metadata(version.spec.settings),
            **build_schema_metadata(version),
        }


Asset = StepAsset | dg.AssetsDefinition


def step_asset(key: str, **options: Any) -> Callable[[ComputeFunction], StepAsset]:
    """Decorates the `compute_fn` of a `StepAsset`, and takes its other fields."""
    return partial(StepAsset, key, **options)
