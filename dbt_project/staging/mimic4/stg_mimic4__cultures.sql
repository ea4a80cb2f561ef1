-- A swab or a urine sample also goes to screens, stains and antigen tests, so the test must be a culture too.
{% set microbiology_rows %}
    select events.*
    from (
        {{ select_mimic4_admitted_events(source('mimic4', 'microbiologyevents'), 'coalesce(charttime, chartdate)') }}
    ) as events
    inner join {{ source('mimic4', 'culture_test_terms') }} as tests on events.test_name = tests.term
    where tests.meaning is not null
{% endset %}

{{ select_admission_cultures(microbiology_rows, source('mimic4', 'icustays')) }}
