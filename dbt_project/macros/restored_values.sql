{#
    When a value is retracted, the one before it applies again, unless a correction or a newer one is known.
    Returns that value with the retraction's time as `available_at`; `taken_at` and `value` are null if there is none.
    Its own `retracted_at` is the time at which the next restored value replaces it.
    `versions` is a relation with the columns of `select_measurement_versions`.

    A version stands during a range of its series' retractions. Joining it to each of them would be quadratic, so
    the range is covered with aligned blocks of 2^level retractions, as in a segment tree.
#}
{% macro select_restored_values(versions) %}

with retractions as materialized (
    select
        stay_id,
        concept,
        retracted_at,
        max(taken_at) as last_taken_at,
        row_number() over (partition by stay_id, concept order by retracted_at) - 1 as retraction_index,
        count(*) over (partition by stay_id, concept) as retraction_count
    from {{ versions }}
    where available_at < retracted_at
    group by stay_id, concept, retracted_at
),

-- The semi join spares the other series the sort of the asof join.
retracted_series as (
    select versions.* from {{ versions }} as versions
    semi join retractions on versions.stay_id = retractions.stay_id and versions.concept = retractions.concept
    where (versions.retracted_at <= versions.available_at) is not true
),

standing_ranges as (
    select
        versions.stay_id,
        versions.concept,
        starts.retraction_index as start_index,
        coalesce(stops.retraction_index, starts.retraction_count) as stop_index,
        max({ 'taken_at': versions.taken_at, 'value': versions.value }) as reading
    from retracted_series as versions
    asof inner join retractions as starts
        on
            versions.stay_id = starts.stay_id
            and versions.concept = starts.concept
            and versions.available_at <= starts.retracted_at
    left join retractions as stops
        on
            versions.stay_id = stops.stay_id
            and versions.concept = stops.concept
            and versions.retracted_at = stops.retracted_at
    group by all
),

levels as (
    select 1 << level as block_size from range(32) as levels (level)
),

-- The first and the last whole block of each size cover a range.
range_blocks as (
    select
        standing_ranges.*,
        levels.block_size,
        (start_index + block_size - 1) // block_size as first_block,
        stop_index // block_size - 1 as last_block
    from standing_ranges
    inner join levels on levels.block_size <= standing_ranges.stop_index - standing_ranges.start_index
    where first_block <= last_block
),

blocks as (
    select stay_id, concept, block_size, block_index, max(reading) as reading
    from (select *, unnest([first_block, last_block]) as block_index from range_blocks)
    group by all
)

select
    retractions.stay_id,
    retractions.concept,
    retractions.retracted_at as available_at,
    max(blocks.reading)['taken_at'] as taken_at,
    max(blocks.reading)['value'] as value,
    lead(retractions.retracted_at) over (
        partition by retractions.stay_id, retractions.concept order by retractions.retracted_at
    ) as retracted_at
from retractions
inner join levels on levels.block_size <= retractions.retraction_count
left join blocks
    on
        retractions.stay_id = blocks.stay_id
        and retractions.concept = blocks.concept
        and levels.block_size = blocks.block_size
        and retractions.retraction_index // levels.block_size = blocks.block_index
group by retractions.stay_id, retractions.concept, retractions.retracted_at
having (max(blocks.reading)['taken_at'] >= max(retractions.last_taken_at)) is not true

{% endmacro %}
