select
    window_id,
    patient_id,
    case
        when sepsis_group is null then 'control'
        when sepsis_group = 1 then 'culture_positive'
        when sepsis_group = 2 then 'negative'
        when sepsis_group = 3 then 'clinical'
    end as outcome,
    case when outcome is null then 'Another outcome than groups 1 to 3' end as exclusion,
    feature,
    value
from {{ source('nicu_registry', 'window_values') }}
