-- The columns of an `hourly_values` row that later windows must omit, in each period between retractions.
-- A restored value repeats an earlier row's, so it is omitted from its own hour on.
-- An hour's NEWS2 is omitted with any value that it was computed from.
{% set news2_concepts = [
    'respiratory_rate', 'spo2', 'sbp', 'heart_rate', 'temperature', 'oxygen_flow', 'fio2', 'gcs', 'alert',
    'supplemental_oxygen',
] %}
{% set concepts = list_hourly_concepts() + ['supplemental_oxygen'] %}

with retracted_values as (
    select
        stay_id,
        concept,
        taken_at,
        retracted_at,
        value
    from {{ ref('retracted_measurements') }}
    where concept != 'gcs'
    union all
    select
        stay_id,
        'gcs' as concept,
        taken_at,
        retracted_at,
        gcs as value
    from {{ ref('coma_scores') }}
    where retracted_at is not null
),

retractions as (
    select
        retracted.stay_id,
        retracted.concept,
        retracted.value,
        ((epoch(retracted.taken_at) - epoch(stays.admitted_at))::bigint / 3600)::float as taken_hours,
        {{ to_stay_hour('retracted.retracted_at', 'stays.admitted_at') }} as retracted_hour
    from retracted_values as retracted
    inner join {{ ref('stays') }} as stays on retracted.stay_id = stays.stay_id
),

retraction_hours as (
    select distinct
        stay_id,
        concept,
        retracted_hour as hour
    from retractions
),

cells as (
    select
        hourly.stay_id,
        hourly.hour,
        hourly.map = ((hourly.sbp + 2 * hourly.dbp) / 3)::float as is_map_derived,
        unnest([{{ quote_literals(concepts) }}]) as concept,
        unnest([
            {%- for concept in concepts %}
                hourly.{{ concept }},
            {%- endfor %}
        ]) as value,
        unnest([
            {%- for concept in concepts %}
                hourly.{{ concept }}_taken_hours,
            {%- endfor %}
        ]) as taken_hours
    from {{ ref('hourly_values') }} as hourly
    semi join retractions on hourly.stay_id = retractions.stay_id
),

matched_cells as (
    select
        cells.*,
        min(retractions.retracted_hour) as retracted_hour
    from cells
    left join retractions
        on
            cells.stay_id = retractions.stay_id
            and cells.concept = retractions.concept
            and cells.taken_hours = retractions.taken_hours
            and cells.hour < retractions.retracted_hour
            -- `hourly_values` has five decimals, in 32 bits.
            and abs(cells.value - retractions.value) < 1e-5 + 1e-6 * abs(retractions.value)
    where cells.taken_hours is not null
    group by all
),

ordered_cells as (
    select
        cells.*,
        lead(cells.hour) over (partition by cells.stay_id, cells.concept order by cells.hour) as next_hour,
        restorations.hour is not null and cells.hour > min(cells.hour) over (
            partition by cells.stay_id, cells.concept, cells.taken_hours, cells.value, cells.retracted_hour
        ) as is_restored
    from matched_cells as cells
    left join retraction_hours as restorations
        on
            cells.stay_id = restorations.stay_id
            and cells.concept = restorations.concept
            and cells.hour = restorations.hour
),

omissions as (
    select
        stay_id,
        hour,
        unnest(if(is_map_derived and concept in ('sbp', 'dbp'), [concept, 'map'], [concept])) as concept,
        if(is_restored, hour, retracted_hour) as known_from
    from ordered_cells
    where is_restored or retracted_hour is not null
    union all
    select
        stay_id,
        unnest(range(hour, least(next_hour, retracted_hour, ceil(taken_hours + 24)::integer)))::integer
            as hour,
        'news2' as concept,
        retracted_hour as known_from
    from ordered_cells
    where retracted_hour is not null and concept in ({{ quote_literals(news2_concepts) }})
),

periods as (
    select
        stay_id,
        hour,
        known_from,
        list(concept) as concepts
    from omissions
    group by stay_id, hour, known_from
    union all
    select
        stay_id,
        hour,
        hour as known_from,
        [] as concepts
    from omissions
    group by stay_id, hour
    having min(known_from) > hour
)

select
    stay_id,
    hour,
    known_from,
    lead(known_from) over retraction_order as known_until,
    list_sort(list_distinct(flatten(list(concepts) over retraction_order))) as omitted_columns
from periods
window retraction_order as (partition by stay_id, hour order by known_from)
