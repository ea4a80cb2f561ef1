{% set unassigned_notes = 'anti join ' ~ source('mimic3', 'icustays') ~ ' using (hadm_id)' %}

{{ select_unmapped_terms('drug', 'prescriptions', 'drug') }}
union all
{{ count_unused_prescriptions(source('mimic3', 'prescriptions'), 'startdate', 'enddate') }}
union all
{{ select_unmapped_terms('specimen', 'microbiologyevents', 'specimen') }}
union all
{{ select_non_diagnostic_specimens('microbiologyevents') }}
{% for table, reason, clause in [
    ('chartevents', 'marked as an error', 'where error'),
    ('outputevents', 'marked as an error', 'where iserror'),
    ('noteevents', 'marked as an error', 'where iserror'),
    ('noteevents', 'unknown stay', unassigned_notes),
    ('inputevents_mv', 'rewritten', "where statusdescription = 'Rewritten'"),
    ('inputevents_mv', 'unknown stay', 'where icustay_id is null'),
    ('inputevents_cv', 'unknown stay', 'where icustay_id is null'),
] %}
    union all
    {{ count_unused_rows(table, reason, source('mimic3', table) ~ ' ' ~ clause) }}
{% endfor %}
