select
    stays.encounter_id,
    stays.patient_id,
    periods.started_at,
    periods.ended_at
from {{ ref('ventilation_periods') }} as periods
inner join {{ ref('stays') }} as stays on periods.stay_id = stays.stay_id
