{% set icustays = source('mimic4', 'icustays') ~ ' as icustays' %}
{% set doses_without_status = (
    source('mimic4', 'emar') ~ ' as doses ' ~ join_terms('drug', 'doses.medication')
    ~ ' where doses.event_txt is null and drug_terms.drug_class is not null'
) %}

-- A culture needs both its specimen and its test, so the sum of two term tables would count a row twice.
select
    'microbiologyevents' as raw_table,
    if(coalesce(specimen_terms.reason, tests.reason) is null, 'unmapped specimen', 'not a diagnostic culture')
        as reason,
    if(specimen_terms.meaning is null, cultures.spec_type_desc, cultures.test_name) as name,
    count(*) as row_count
from {{ source('mimic4', 'microbiologyevents') }} as cultures
{{ join_terms('specimen', 'cultures.spec_type_desc') }}
left join {{ source('mimic4', 'culture_test_terms') }} as tests on cultures.test_name = tests.term
where tests.meaning is null or (specimen_terms.meaning is null and cultures.spec_type_desc is not null)
group by all
union all
{{ select_unmapped_terms('drug', 'prescriptions, emar', 'drug') }}
union all
{{ count_unused_prescriptions(source('mimic4', 'prescriptions'), 'starttime', 'stoptime') }}
union all
{{ count_unused_rows('emar', 'dose without a status', doses_without_status, 'doses.medication') }}
union all
{{ select_doses_not_given('emar') }}
union all
{{ count_unused_rows(
    'labevents',
    'patient without an ICU stay',
    source('mimic4', 'labevents') ~ ' anti join ' ~ icustays ~ ' using (patient_id)'
) }}
{% for table, time_sql in [
    ('prescriptions', 'starttime'),
    ('emar', 'charttime'),
    ('microbiologyevents', 'coalesce(charttime, chartdate)'),
    ('radiology', 'charttime'),
    ('discharge', 'charttime'),
] %}
    {% set events = select_mimic4_admitted_events(source('mimic4', table), time_sql) %}
    union all
    {{ count_unused_rows(
        table, 'outside every ICU admission', '(' ~ events ~ ') anti join ' ~ icustays ~ ' using (hadm_id)'
    ) }}
{% endfor %}
{% for table in ['inputevents', 'procedureevents'] %}
    {% set events = source('mimic4', table) ~ ' as events' %}
    union all
    {{ count_unused_rows(table, 'rewritten', events ~ " where statusdescription = 'Rewritten'") }}
    union all
    {{ count_unused_rows(
        table,
        'unknown stay',
        events ~ ' anti join ' ~ icustays ~ ' on events.icustay_id::varchar = icustays.stay_id'
        ~ " where events.statusdescription is distinct from 'Rewritten'"
    ) }}
{% endfor %}
