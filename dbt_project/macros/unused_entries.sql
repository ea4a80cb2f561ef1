{# Rows of the staged table `unused_entries`: the unknown terms of the term table `name`, which come from `column`. #}
{% macro select_unmapped_terms(name, raw_table, column) %}
    select
        '{{ raw_table }}' as raw_table,
        'unmapped {{ column }}' as reason,
        terms.term as name,
        terms.row_count
    from {{ source('terms', name ~ '_terms') }} as terms
    where terms.meaning is null and terms.reason is null
{% endmacro %}

{#
    Rows of the staged table `unused_entries`, which count `unused_rows`: a `from` clause with any condition.
    There is one for each value of `name_sql`.
#}
{% macro count_unused_rows(raw_table, reason, unused_rows, name_sql='null') %}
    select
        '{{ raw_table }}' as raw_table,
        '{{ reason }}' as reason,
        ({{ name_sql }})::varchar as name,
        count(*) as row_count
    from {{ unused_rows }}
    group by all
    having count(*) > 0
{% endmacro %}

{# Rows of the staged table `unused_entries`: specimens that are known and are no culture, such as screening swabs. #}
{% macro select_non_diagnostic_specimens(raw_table) %}
    select
        '{{ raw_table }}' as raw_table,
        'not a diagnostic culture' as reason,
        terms.term as name,
        terms.row_count
    from {{ source('terms', 'specimen_terms') }} as terms
    where terms.reason is not null
{% endmacro %}

{# Rows of the staged table `unused_entries`: the statuses of doses that were not administered. #}
{% macro select_doses_not_given(raw_table) %}
    select
        '{{ raw_table }}' as raw_table,
        'dose not given' as reason,
        terms.term as name,
        terms.row_count
    from {{ source('terms', 'drug_status_terms') }} as terms
    where terms.meaning in ('held', 'not_given', 'cancelled', 'planned')
{% endmacro %}

{# Rows of the staged table `unused_entries`: MIMIC's orders without a drug, or of a staged drug without a valid period. #}
{% macro count_unused_prescriptions(prescriptions, start_column, end_column) %}
    {% set undated_orders %}
        {{ prescriptions }} as orders
        {{ join_terms('drug', 'orders.drug') }}
        where
            drug_terms.drug_class is not null
            and (orders.{{ start_column }} is null or orders.{{ end_column }} < orders.{{ start_column }})
    {% endset %}
    {{ count_unused_rows('prescriptions', 'order withdrawn or undated', undated_orders, 'orders.drug') }}
    union all
    {{ count_unused_rows('prescriptions', 'no name', prescriptions ~ ' where drug is null') }}
{% endmacro %}
