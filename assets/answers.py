"""The answers that reviewers gave on a study's review pages, as an asset."""

from pathlib import Path

import dagster as dg

from assets.metadata import build_materialize_result, call_with_redacted_errors, to_asset_key
from assets.staleness import AssetVersioning
from wardwatch.storage.answers import REVIEW_DIRECTORY, publish_answers
from wardwatch.storage.home import Home


def build_answers_asset(key: str, encounters_key: str) -> dg.AssetsDefinition:
    """Not a step's setting: an answer given during a run would then stop the model's registration."""
    study = key.partition("/")[0]
    versioning = AssetVersioning.from_settings(Path(REVIEW_DIRECTORY, study))

    @dg.asset(
        key=to_asset_key(key),
        deps=[to_asset_key(encounters_key)],
        group_name=study,
        metadata=versioning.metadata,
        kinds={"file"},
    )
    def answers(home: dg.ResourceParam[Home]) -> dg.MaterializeResult:
        """Each reviewer's latest answers on the review pages, without those about withdrawn patients."""
        tags = versioning.build_tags(home)
        result = call_with_redacted_errors(lambda: publish_answers(home, key, encounters_key))
        return build_materialize_result(result, tags=tags)

    return answers
