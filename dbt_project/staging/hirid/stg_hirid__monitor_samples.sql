select
    patient_id as stay_id,
    ended_at,
    2 as minutes,
    heart_rate,
    sbp,
    dbp,
    spo2,
    respiratory_rate,
    temperature,
    source_file,
    source_row
from {{ source('hirid', 'monitor_samples') }}
