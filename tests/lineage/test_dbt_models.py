from wardwatch.lineage.queries import QueryLineage
from wardwatch.transform.manifest import load_manifest


def test_every_dbt_model_is_traced_and_has_its_documented_columns(subtests):
    relations = load_manifest().relations

    for model in (relation for relation in relations.values() if relation.kind == "model"):
        with subtests.test(model.name):
            inputs = {relations[parent].sql_name: list(relations[parent].columns) for parent in model.parents}
            lineage = QueryLineage(model.sql, inputs)

            assert set(lineage.columns) == set(model.columns)
            column_reads = {read for column in lineage.columns for read in lineage.trace_column(column)}
            assert column_reads | lineage.row_selection


def test_an_hourly_column_reads_the_values_of_its_own_concept_only():
    manifest = load_manifest()
    model = manifest.find_model("hourly_values")
    parents = [manifest.relations[parent] for parent in model.parents]
    lineage = QueryLineage(model.sql, {parent.sql_name: list(parent.columns) for parent in parents})

    value_reads = [read for read in lineage.trace_column("lactate") if read.column == "value"]

    assert {dict(read.constraints).get("concept") for read in value_reads} == {frozenset(["lactate"])}
