-- One row for each hour that has a new value; where the source is an hourly chart, for every hour.
-- A value belongs to the first full hour at which it was available, and the last one taken wins.
-- Nothing is carried forward here. A retraction that leaves no value has minus infinity as its time taken.
{% set columns = list_hourly_concepts() + ['spo2_scale_2', 'supplemental_oxygen'] %}
{% set tombstone = -(2 ** 62) %}

-- Small integers are grouped and compared faster than names.
with stays as materialized (
    select
        (row_number() over ())::integer as stay_index,
        stay_id,
        admitted_at,
        first_recorded_at,
        ended_at
    from {{ ref('stays') }}
),

versions as not materialized (
    select
        stay_id,
        taken_at,
        available_at,
        retracted_at,
        concept,
        value
    from {{ select_measurement_versions() }}
    where concept in ({{ quote_literals(columns | reject('eq', 'gcs')) }})
    union all
    select
        stay_id,
        taken_at,
        available_at,
        retracted_at,
        'gcs' as concept,
        gcs as value
    from {{ ref('coma_scores') }}
),

restored_values as materialized ({{ select_restored_values('versions') }}),

recorded_values as not materialized (
    select
        *,
        false as is_restored
    from versions
    union all by name
    select
        *,
        true as is_restored
    from restored_values
),

readings as not materialized (
    select
        stays.stay_index,
        recorded_values.concept,
        recorded_values.is_restored,
        epoch_us(recorded_values.taken_at) as taken_us,
        epoch_us(recorded_values.available_at) as available_us,
        greatest({{ to_stay_hour('recorded_values.available_at', 'stays.admitted_at') }}, 0) as hour,
        epoch_us(stays.admitted_at) + hour * 3600000000 as hour_end_us,
        -- One integer packs the time (high bits) and the value (five decimals, -1,000 to 84,000),
        -- so max() finds the last reading, several times faster than arg_max.
        -- Of two taken at once the higher wins, and the order of rows never matters.
        case
            -- A value that was retracted within its hour was never seen.
            when {{ to_stay_hour('recorded_values.retracted_at', 'stays.admitted_at') }} <= hour then null
            else coalesce(
                (epoch(recorded_values.taken_at) - epoch(stays.admitted_at))::bigint * {{ 2 ** 33 }}
                + ((recorded_values.value + 1000) * 1e5)::bigint,
                {{ tombstone }}
            )
        end as packed_reading,
        -- One bit for each minute from `taken_at` to `available_at`, counted back from the end of the hour.
        (2::bigint << least((hour_end_us - taken_us) // 60000000, 61))
        - (1::bigint << least((hour_end_us - available_us) // 60000000, 61)) as delay_mask
    from recorded_values
    inner join stays on recorded_values.stay_id = stays.stay_id
    where (recorded_values.available_at > stays.ended_at) is not true
),

-- Reducing each concept first spares a monitor's rows the sort and the comparison with every column.
concept_hours as materialized (
    select
        stay_index,
        concept,
        hour,
        max(packed_reading) as packed_reading,
        count(nullif(packed_reading, {{ tombstone }})) as reading_count,
        min(taken_us) as first_taken_us,
        max(if(is_restored, null, taken_us)) as last_taken_us,
        min(available_us - taken_us) as min_delay_us,
        max(available_us - taken_us) as max_delay_us,
        sum(delay_mask) != bit_or(delay_mask) as has_overlapping_delays
    from readings
    group by stay_index, concept, hour
),

-- A slow result must not replace a newer one that arrived before it. Only these hours can have such a result:
-- values arrive in the order in which they were taken unless their delays differ and overlap.
unevenly_delayed_series as (
    select
        stay_index,
        concept
    from concept_hours
    group by stay_index, concept
    having min(min_delay_us) < max(max_delay_us)
),

unordered_hours as materialized (
    select
        hours.stay_index,
        hours.concept,
        hours.hour,
        max(hours.last_taken_us) over (
            partition by hours.stay_index, hours.concept order by hours.hour
            rows between unbounded preceding and 1 preceding
        ) as previous_taken_us
    from concept_hours as hours
    semi join unevenly_delayed_series as series
        on hours.stay_index = series.stay_index and hours.concept = series.concept
    qualify
        hours.first_taken_us < previous_taken_us
        or (hours.min_delay_us < hours.max_delay_us and hours.has_overlapping_delays)
),

arrivals as (
    select
        readings.stay_index,
        readings.concept,
        readings.hour,
        readings.taken_us,
        readings.available_us,
        hours.previous_taken_us,
        bool_and(readings.is_restored) as is_restored,
        max(readings.packed_reading) as packed_reading,
        count(nullif(readings.packed_reading, {{ tombstone }})) as reading_count
    from readings
    inner join unordered_hours as hours
        on
            readings.stay_index = hours.stay_index
            and readings.concept = hours.concept
            and readings.hour = hours.hour
    group by all
),

current_arrivals as (
    select * from arrivals
    qualify is_restored or taken_us >= greatest(previous_taken_us, max(if(is_restored, null, taken_us)) over (
        partition by stay_index, concept, hour order by available_us, taken_us rows unbounded preceding
    ))
),

current_readings as (
    select hours.* from concept_hours as hours
    anti join unordered_hours
        on
            hours.stay_index = unordered_hours.stay_index
            and hours.concept = unordered_hours.concept
            and hours.hour = unordered_hours.hour
    union all by name
    select * from current_arrivals
),

last_readings as (
    select
        stay_index,
        hour,
        -- Column lineage follows a concept through list_position, but not through a join.
        list_position([{{ quote_literals(columns) }}], concept) as concept_index,
        packed_reading,
        reading_count
    from current_readings
    where packed_reading is not null
    union all by name
    select
        stay_index,
        unnest(generate_series(
            {{ to_stay_hour('first_recorded_at', 'admitted_at') }},
            {{ to_stay_hour('ended_at', 'admitted_at') }}
        ))::integer as hour
    from stays
    where first_recorded_at is not null
),

packed_hours as (
    select
        stay_index,
        hour,
        {%- for column in columns %}
            max(if(concept_index = {{ loop.index }}, packed_reading, null)) as {{ column }},
        {%- endfor %}
        coalesce(sum(reading_count), 0)::integer as new_values
    from last_readings
    group by stay_index, hour
),

unpacked_hours as (
    select
        stays.stay_id,
        packed_hours.hour,
        {%- for column in columns %}
            ((nullif({{ column }}, {{ tombstone }}) & {{ 2 ** 33 - 1 }}) / 1e5 - 1000)::float as {{ column }},
            if({{ column }} = {{ tombstone }}, '-inf', (({{ column }} >> 33) / 3600)::float)
                as {{ column }}_taken_hours,
        {%- endfor %}
        packed_hours.new_values
    from packed_hours
    inner join stays on packed_hours.stay_index = stays.stay_index
)

select
    * exclude (map, map_taken_hours),
    coalesce(map, (sbp + 2 * dbp) / 3)::float as map,
    if(map is null and sbp + dbp is not null, least(sbp_taken_hours, dbp_taken_hours), map_taken_hours)
        as map_taken_hours
from unpacked_hours
