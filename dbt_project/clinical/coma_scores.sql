-- The Glasgow Coma Scale at each entry: the recorded total, or else the sum of its components.
-- A component that was not charted with the others holds for 6 hours, as in mimic-code's gcs concept.
-- Speech is untestable if charted so, or if it is 1 or absent under invasive ventilation. The proportional
-- rule, this project's own, then scales eye plus motor (at most 10) to 15. Sedation is not corrected for.
-- A stay is assessed once for each period between retractions, from the values that stood in that period.
-- Only `is_provisional` and `retracted_at` depend on later entries.
{% set components = ['eye', 'verbal', 'motor'] %}

with all_versions as not materialized (
    select * from {{ ref('measurements') }}
    union all by name
    select * from {{ ref('retracted_measurements') }}
),

versions as (
    select * from all_versions
    where concept in ('gcs', 'gcs_eye', 'gcs_verbal', 'gcs_motor')
),

retractions as (
    select distinct
        stay_id,
        retracted_at
    from versions
    where retracted_at is not null
),

-- Each day is assessed from the values within reach of its windows, so the work is linear in a stay's length.
day_versions as (
    select
        versions.*,
        retractions.retracted_at as preceding_retraction_at,
        unnest(generate_series(
            date_trunc('day', versions.taken_at - interval 30 minute),
            versions.taken_at + interval 6 hour,
            interval 1 day
        )) as assessed_day
    from versions
    asof left join retractions
        on
            versions.stay_id = retractions.stay_id
            and coalesce(versions.available_at, versions.taken_at) >= retractions.retracted_at
),

-- Consecutive periods in which a day has the same values are merged.
period_ends as (
    select distinct
        stay_id,
        assessed_day,
        unnest([
            coalesce(preceding_retraction_at, 'infinity'), coalesce(retracted_at, 'infinity'), 'infinity'
        ]) as known_until
    from day_versions
),

known_periods as (
    select
        *,
        lag(known_until, 1, '-infinity') over (partition by stay_id, assessed_day order by known_until)
            as known_from
    from period_ends
),

standing_values as (
    select
        versions.*,
        periods.known_from,
        periods.known_until
    from day_versions as versions
    inner join known_periods as periods
        on versions.stay_id = periods.stay_id and versions.assessed_day = periods.assessed_day
    where
        coalesce(versions.available_at, versions.taken_at) < periods.known_until
        and coalesce(versions.retracted_at, 'infinity') >= periods.known_until
),

entries as (
    select
        stay_id,
        assessed_day,
        known_from,
        known_until,
        taken_at,
        max(available_at) as available_at,
        min(value) filter (where concept = 'gcs') as total,
        {%- for component in components %}
            min(value) filter (where concept = 'gcs_{{ component }}') as {{ component }},
        {%- endfor %}
        arg_min(source_file, source_row) as source_file,
        min(source_row) as source_row
    from standing_values
    group by stay_id, assessed_day, known_from, known_until, taken_at
),

airway_entries as (
    select
        entries.* exclude (verbal),
        coalesce(entries.taken_at <= periods.presumed_until, false) as is_intubated,
        if(is_intubated and entries.verbal = 1, 0, entries.verbal) as verbal
    from entries
    asof left join {{ ref('ventilation_periods') }} as periods
        on entries.stay_id = periods.stay_id and entries.taken_at >= periods.started_at
),

neighboring_entries as (
    select
        *,
        {%- for component in components %}
            last_value(if({{ component }} is null, null, {
                'points': {{ component }}, 'taken_at': taken_at, 'available_at': available_at
            }) ignore nulls) over last_6_hours as last_{{ component }},
            min(if({{ component }} is null, null, taken_at)) over next_30_minutes as next_{{ component }}_at,
        {%- endfor %}
        total is not null and eye + motor is null as is_total_only
    from airway_entries
    window
        last_6_hours as (
            partition by stay_id, assessed_day, known_until order by taken_at
            range between interval 6 hour preceding and current row
        ),
        next_30_minutes as (
            partition by stay_id, assessed_day, known_until order by taken_at
            range between current row and interval 30 minute following
        )
),

assessments as (
    select
        *,
        last_eye['points'] + last_motor['points'] as component_sum,
        -- A total has counted untestable speech as 1, so it is at most 11.
        if(is_total_only, total - 1, component_sum) as eye_and_motor,
        case
            when verbal is not null then verbal = 0 and eye_and_motor <= 10
            when total > 11 then false
            when is_intubated then true
            when total is not null then false
            else coalesce(last_verbal['points'] = 0, true)
        end as is_estimated,
        if(is_estimated, round(eye_and_motor * 1.5), coalesce(total, component_sum + last_verbal['points']))
            as gcs,
        if(is_total_only, available_at, greatest(
            available_at, last_eye['available_at'], last_verbal['available_at'], last_motor['available_at']
        )) as completed_at
    from neighboring_entries
    where assessed_day = date_trunc('day', taken_at)
)

select
    stay_id,
    taken_at,
    greatest(completed_at, min(known_from) over unchanged) as available_at,
    nullif(known_until, 'infinity') as retracted_at,
    gcs,
    is_estimated,
    -- An assessment is still being charted if a component's next entry is nearer than its last one.
    total is null and (
        false
        {%- for component in components %}
            or next_{{ component }}_at - taken_at
            < coalesce(taken_at - last_{{ component }}['taken_at'], interval 6 hour)
        {%- endfor %}
    ) is true as is_provisional,
    source_file,
    source_row
from assessments
where gcs is not null
window unchanged as (partition by stay_id, taken_at, completed_at, gcs)
qualify known_until = max(known_until) over unchanged
