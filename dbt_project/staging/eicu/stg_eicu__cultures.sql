-- microLab has MIMIC's grain, one row per organism and antibiotic tested, so it takes those column names.
{% set microbiology_rows %}
    select
        encounter_id as hadm_id,
        event_at as charttime,
        event_at as chartdate,
        culturesite as spec_type_desc,
        replace(nullif(organism, 'no growth'), 'epidermidis', 'coagulase negative') as org_name,
        source_file,
        source_row
    from {{ select_eicu_events('microlab') }}
{% endset %}
{% set unit_stays %}
    (select stay_id, encounter_id as hadm_id from {{ ref('stg_eicu__stays') }})
{% endset %}

{{ select_admission_cultures(microbiology_rows, unit_stays) }}
