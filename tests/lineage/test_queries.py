import pytest

from wardwatch.lineage.queries import QueryLineage

INPUTS = {
    '"build"."main"."readings"': ["stay_id", "concept", "value"],
    "staged.wide": ["stay_id", "map", "hr", "age"],
    "terms.unit_terms": ["term", "factor"],
}


def trace_reads(sql, column="out"):
    """Return each column read, with the concepts to which it is constrained."""
    sql = sql.replace("readings", '"build"."main"."readings"')
    column_reads = QueryLineage(sql, INPUTS).trace_column(column)
    return {
        " ".join([read.column, *sorted(dict(read.constraints).get("concept", ()))]) for read in column_reads
    }


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("with t as (select * exclude (age) from staged.wide) select map / hr as out from t", {"map", "hr"}),
        ("select hr * 2 as twice, twice + age as out from staged.wide", {"hr", "age"}),
        (
            "select lag(hr) over (partition by stay_id order by age) as out from staged.wide",
            {"hr", "stay_id", "age"},
        ),
        ("select lag(hr) over w as out from staged.wide window w as (order by age)", {"hr", "age"}),
        ("select hr as out, age from staged.wide union all select map, age from staged.wide", {"hr", "map"}),
        (
            "select hr as out from staged.wide union all by name select age, map as out from staged.wide",
            {"hr", "map"},
        ),
        ("select (select max(age) from staged.wide) as out", {"age"}),
        ("select unnest([hr, map]) as out from staged.wide", {"hr", "map"}),
        ("select p.x as out from staged.wide as w, lateral (values (w.hr), (w.map)) as p (x)", {"hr", "map"}),
        ("with t as (select {a: hr} as s from staged.wide) select t.s.a as out from t", {"hr"}),
        ("select list_transform([1], x -> x + hr) as out from staged.wide", {"hr"}),
        (
            "with u as (unpivot staged.wide on hr, map into name n value v) select v as out from u",
            {"hr", "map"},
        ),
        ("select v as out from staged.wide unpivot (v for n in (hr, map))", {"hr", "map"}),
        (
            "select v + age as out from staged.wide unpivot (v for n in (hr, map)) where n = 'hr'",
            {"hr", "age"},
        ),
        ("select value as out from readings where concept in ('a', 'b') and value > 0", {"value a b"}),
        ("select value as out from readings where concept = 'a' or value > 0", {"value"}),
        ("select value as out from readings where concept not in ('a')", {"value"}),
        ("select max(value) filter (concept = 'a') as out from readings", {"value a", "concept a"}),
        ("select if(concept = 'a', 0, value) as out from readings", {"value", "concept a"}),
        (
            "with t as (select list_position(['a', 'b'], concept) as place, value from readings) "
            "select max(value) filter (place = 2) as out from t",
            {"value b", "concept b"},
        ),
        (
            "with t as (select concept, lag(value) over () as earlier from readings) "
            "select earlier as out from t where concept = 'a'",
            {"value"},
        ),
        (
            "select y.value as out from readings as x join readings as y on x.concept = y.concept "
            "where x.concept = 'a'",
            {"value a"},
        ),
        (
            "select x.value as out from readings as x left join readings as y "
            "on x.concept = y.concept and y.concept = 'a'",
            {"value"},
        ),
        (
            "select y.value as out from readings as x left join readings as y on x.concept = y.concept "
            "where x.concept = 'a'",
            {"value a"},
        ),
        (
            "with t as (select concept, lag(value) over (partition by concept) as earlier from readings) "
            "select earlier as out from t where concept = 'a'",
            {"value a", "concept a"},
        ),
        (
            "select hr * factor as out from staged.wide left join terms.unit_terms on age = term",
            {"hr", "factor", "age"},
        ),
    ],
)
def test_a_column_is_traced_to_its_inputs(sql, expected):
    assert trace_reads(sql) == expected


def test_filter_columns_are_traced_separately():
    lineage = QueryLineage("select hr as out from staged.wide where age >= 18", INPUTS)
    assert [read.column for read in lineage.trace_column("out")] == ["hr"]
    assert [read.column for read in lineage.row_selection] == ["age"]
