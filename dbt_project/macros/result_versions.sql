{#
    For each row of `results` that a later version replaces or cancels: when that became known.
    Versions share `stay_id`, `variable` and `taken_at`. `results` also has `concept`, `value`, `status` (a meaning
    of result_status), `available_at`, `is_repeatable`, `is_additive`, `source_file` and `source_row`. Where
    `is_repeatable`, several true values can share a time, so only a status makes one a version of another.
#}
{% macro select_retractions(results) %}
    {%- set rank = "list_position(['preliminary', 'final', 'corrected'], %s.status)" %}
    select
        earlier.source_file,
        earlier.source_row,
        earlier.variable,
        earlier.concept,
        min(coalesce(later.available_at, earlier.taken_at)) as retracted_at
    from {{ results }} as earlier
    inner join {{ results }} as later
        on
            earlier.stay_id = later.stay_id
            and earlier.variable = later.variable
            and earlier.taken_at = later.taken_at
    where
        case
            -- A cancelled row with another value is another analysis, such as one that was repeated.
            when later.status = 'cancelled'
                then if(
                    later.value is null,
                    later.available_at > coalesce(earlier.available_at, earlier.taken_at),
                    later.value = earlier.value and (later.available_at < earlier.available_at) is not true
                )
            when later.value is null or later.concept != earlier.concept then false
            when {{ rank % 'later' }} > {{ rank % 'earlier' }} then true
            -- An exact repeat of a volume would be added twice.
            when later.is_additive and later.value = earlier.value and later.status = earlier.status
                then (later.source_file, later.source_row) > (earlier.source_file, earlier.source_row)
            when {{ rank % 'later' }} = {{ rank % 'earlier' }} and later.available_at > earlier.available_at
                then later.status = 'corrected' or (not later.is_repeatable and later.value != earlier.value)
        end
    group by earlier.source_file, earlier.source_row, earlier.variable, earlier.concept
{% endmacro %}

{# For features: `measurements` with the values that were retracted later. `retracted_at` is null for the rest. #}
{% macro select_measurement_versions() -%}
    (
        select stay_id, taken_at, available_at, null::timestamp as retracted_at, concept, value
        from {{ ref('measurements') }}
        union all
        select stay_id, taken_at, available_at, retracted_at, concept, value
        from {{ ref('retracted_measurements') }}
    )
{%- endmacro %}

{#
    The staged measurements of `entries`, in which corrections and cancellations retract earlier rows.
    `entries` is as for `select_resolved_measurements`, with `row_status` (a meaning of result_status, or null if
    unknown) and `taken_at_has_time`. `landed_rows` is a cheaper table with their `stay_id`, `variable` and `taken_at`.
#}
{% macro select_versioned_measurements(entries, landed_rows) %}

-- A hash is faster to group by, and a collision only adds a candidate.
with row_keys as not materialized (
    select
        hash(stay_id, variable, taken_at) as key_hash,
        epoch_us(taken_at) // 60000000 as minute,
        hash(stay_id, variable, minute >> 6) as block_hash
    from {{ landed_rows }}
),

-- A monitor's rows are nearly all unique. One bit for each minute shows that with far fewer groups than rows.
crowded_blocks as (
    select block_hash
    from row_keys
    group by block_hash
    having count(*) > coalesce(bit_count(bit_or(1::ubigint << (minute & 63)::ubigint)), 0)
),

repeated_keys as (
    select key_hash
    from row_keys
    semi join crowded_blocks on row_keys.block_hash = crowded_blocks.block_hash
    group by key_hash
    having count(*) > 1
),

repeated_entries as (
    select entries.* from {{ entries }} as entries
    semi join repeated_keys on hash(entries.stay_id, entries.variable, entries.taken_at) = repeated_keys.key_hash
),

versions as (
    select
        *,
        coalesce(cell_status, row_status) as status,
        concept in ('urine_output', 'bladder_irrigant') as is_additive,
        is_additive or not taken_at_has_time as is_repeatable
    from ({{ select_resolved_measurements('repeated_entries') }})
),

retractions as ({{ select_retractions('versions') }}),

results as ({{ select_resolved_measurements(entries) }})

select
    results.stay_id,
    results.taken_at,
    results.available_at,
    results.concept,
    results.value,
    results.unit,
    results.variable,
    if(results.row_status is null, 'unknown status', results.rejection) as rejection,
    retractions.retracted_at,
    results.source_file,
    results.source_row
from results
left join retractions
    on
        results.source_row = retractions.source_row
        and results.source_file = retractions.source_file
        and results.variable = retractions.variable
        and results.concept = retractions.concept
where coalesce(results.cell_status, results.row_status, '') not in ('cancelled', 'pending')

{% endmacro %}
