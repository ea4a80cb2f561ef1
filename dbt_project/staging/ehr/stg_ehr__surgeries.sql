select
    stay_id,
    ended_at,
    source_file,
    source_row
from {{ source('ehr', 'surgeries') }}
