-- Measurements are left to `rejected_measurements`.
{% set used_rows = {
    'visit_detail': 'care_site_id is not null',
    'drug_exposure': 'true',
    'condition_occurrence': 'true',
    'measurement': 'specimen is not null',
    'specimen': 'specimen is not null',
    'procedure_occurrence': 'coalesce(specimen, device) is not null',
    'device_exposure': 'device is not null',
} %}
{% set exposures = source('omop', 'drug_exposure') ~ ' as exposures' %}
{% set unused_rows = [
    ('visit_occurrence', 'not a hospital stay',
        source('omop', 'visit_occurrence') ~ ' anti join ' ~ source('omop', 'admissions') ~ ' using (stay_id)'),
    ('visit_detail', 'no care site',
        source('omop', 'visit_detail') ~ " where care_site_id is null and visit_class is distinct from 'intensive_care'"),
    ('drug_exposure', 'medication history', exposures ~ ' where ' ~ is_omop_medication_history('exposures')),
    ('specimen', 'not named as a culture', source('omop', 'specimen') ~ ' where specimen is null'),
] %}

{{ select_non_diagnostic_specimens('specimen') }}
union all
{{ select_unmapped_terms('department', 'visit_detail', 'care_site_name') }}
union all
{{ select_unmapped_terms('drug', 'drug_exposure', 'drug') }}
union all
{{ select_unmapped_terms('device', 'device_exposure', 'device') }}
{% for table, reason, rows in unused_rows %}
    union all
    {{ count_unused_rows(table, reason, rows) }}
{% endfor %}
{% for table, condition in used_rows.items() %}
    union all
    {{ count_unused_rows(
        table, 'unknown stay', '(' ~ select_omop_events(table) ~ ') where stay_id is null and ' ~ condition
    ) }}
{% endfor %}
