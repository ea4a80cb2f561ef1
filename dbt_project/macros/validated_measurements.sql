{# Staged measurements, each with the reason to reject it, or null. #}
{% macro select_validated_measurements() %}

select
    staged.*,
    -- Inspired oxygen is charted both ways whatever its label says, and the two scales do not overlap.
    case
        when staged.concept = 'fio2' and staged.value > 1 then staged.value / 100
        else round(staged.value, 6)
    end as converted_value,
    case
        when concepts.concept is null then 'unknown concept'
        when staged.rejection is not null then staged.rejection
        when staged.value is null or not isfinite(staged.value) then 'not a number'
        when stays.stay_id is null then 'unknown stay'
        when
            staged.taken_at is null
            or staged.taken_at < stays.earliest_at
            or staged.taken_at > stays.ended_at
            then 'outside the stay'
        when
            converted_value < if(stays.is_neonate, concepts.neonatal_minimum, concepts.minimum)
            or converted_value > if(stays.is_neonate, concepts.neonatal_maximum, concepts.maximum)
            then 'impossible value'
        when staged.retracted_at is not null then 'retracted'
    end as reason
from {{ source('staged', 'measurements') }} as staged
left join {{ ref('concepts') }} as concepts on staged.concept = concepts.concept
left join (
    -- The two days before admission contain the emergency department's values, which Sepsis-3 looks back to.
    select stay_id, admitted_at - interval 48 hour as earliest_at, ended_at, is_neonate
    from {{ source('staged', 'stays') }}
) as stays on staged.stay_id = stays.stay_id

{% endmacro %}
