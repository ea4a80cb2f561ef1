-- The indication and comparison are not landed: they say what was suspected, not what was seen.
select
    patient_id as note_id,
    patient_id,
    nullif(
        concat_ws(chr(10), 'FINDINGS: ' || nullif(findings, ''), 'IMPRESSION: ' || nullif(impression, '')), ''
    ) as text,
    source_file
from {{ source('openi', 'reports') }}
