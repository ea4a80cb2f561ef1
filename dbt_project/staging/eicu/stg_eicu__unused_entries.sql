{% set patients = source('eicu', 'patient') %}
{% set ambiguous_oxygen_rows %}
    {{ source('eicu', 'nursecharting') }} as chart_rows where {{ is_eicu_oxygen_ambiguous('chart_rows') }}
{% endset %}

{% for table, rows in [('medication', select_eicu_orders()), ('infusiondrug', select_eicu_infusions())] %}
    select
        '{{ table }}' as raw_table,
        reason,
        drug as name,
        count(*) as row_count
    from {{ rows }}
    where reason is not null
    group by all
    union all
{% endfor %}
{{ select_unmapped_terms('drug', 'medication, infusiondrug', 'drug') }}
union all
{{ count_unused_rows('medication', 'no name or code', source('eicu', 'medication') ~ ' where drug is null') }}
union all
{{ select_unmapped_terms('specimen', 'microlab', 'specimen') }}
union all
{{ select_non_diagnostic_specimens('microlab') }}
union all
{{ count_unused_rows('nursecharting', 'flow or percentage', ambiguous_oxygen_rows, 'chart_rows.variable') }}
{% for table in ['medication', 'infusiondrug', 'microlab', 'diagnosis', 'treatment'] %}
    union all
    {{ count_unused_rows(
        table, 'unknown stay', source('eicu', table) ~ ' anti join ' ~ patients ~ ' using (stay_id)'
    ) }}
{% endfor %}
