-- The models' inputs at each scored hour. Every window ends at that hour and stays within the stay.
-- A window omits the values that have been retracted by its end.
-- How often something is measured is a rate, since a count over a half-empty window would leak the time.
{% set vital_signs = ['heart_rate', 'sbp', 'dbp', 'map', 'respiratory_rate', 'temperature', 'spo2'] %}
{% set volatile_signs = ['heart_rate', 'sbp', 'map', 'respiratory_rate', 'temperature'] %}
{% set bedside_concepts = vital_signs + ['fio2', 'oxygen_flow', 'gcs', 'alert'] %}
{% set tests = list_hourly_concepts() | reject('in', bedside_concepts) | list %}
{% set change_concepts = [
    'fio2', 'lactate', 'creatinine', 'urea_nitrogen', 'wbc', 'platelets', 'calcium', 'phosphate', 'crp'
] %}
{% set peak_concepts = ['fio2', 'lactate', 'creatinine', 'wbc', 'glucose'] %}
{% set count_concepts = ['temperature', 'fio2', 'lactate', 'wbc', 'glucose', 'potassium'] %}
{% set rates = {6: ['fio2', 'tests', 'signs'], 24: count_concepts + ['tests', 'signs']} %}

with hourly_values as not materialized (
    select * from {{ ref('hourly_values') }}
),

context as not materialized (
    select * from {{ ref('ward_context') }}
),

-- Otherwise DuckDB's optimizer spends most of a second on where to place these expressions.
latest_values as materialized (
    select
        stay_id,
        hour,
        {%- for concept in list_hourly_concepts() %}
            {{ forward_fill_concept(concept) }} as {{ concept }},
            nullif(hour - {{ forward_fill(concept ~ '_taken_hours') }}, 'inf') as {{ concept }}_age_hours,
        {%- endfor %}
        {%- for concept in count_concepts %}
            (count({{ concept }}) over {{ trailing_window() }})::float as {{ concept }}_count,
        {%- endfor %}
        (hour - first_value(hour) over {{ trailing_window() }} + 1)::float as hours_recorded,
        new_values > 0 as is_screen
    from hourly_values
),

-- Each hour's values, once for every period between their retractions.
standing_values as (
    select
        hourly_values.stay_id,
        hourly_values.hour as value_hour,
        coalesce(retractions.known_from, hourly_values.hour) as known_from,
        retractions.known_until,
        {%- for concept in vital_signs + ['fio2'] + tests %}
            if(list_contains(retractions.omitted_columns, '{{ concept }}'), null, hourly_values.{{ concept }})
                as {{ concept }},
        {%- endfor %}
        if(list_contains(retractions.omitted_columns, 'news2'), null, context.news2) as news2
    from hourly_values
    inner join context on hourly_values.stay_id = context.stay_id and hourly_values.hour = context.hour
    left join {{ ref('ward_retractions') }} as retractions
        on hourly_values.stay_id = retractions.stay_id and hourly_values.hour = retractions.hour
),

window_inputs as materialized (
    select
        stay_id,
        value_hour,
        known_from,
        known_until,
        {%- for concept in (vital_signs + change_concepts + peak_concepts + count_concepts) | unique %}
            {{ concept }},
        {%- endfor %}
        news2,
        {{ count_non_null(tests) }} as new_tests,
        {{ count_non_null(vital_signs) }} as new_signs
    from standing_values
),

last_6h as (
    select
        stay_id,
        hour,
        {%- for sign in volatile_signs %}
            avg({{ sign }})::float as {{ sign }}_mean_6h,
            min({{ sign }}) as {{ sign }}_min_6h,
            max({{ sign }}) as {{ sign }}_max_6h,
        {%- endfor %}
        avg(news2)::float as news2_mean_6h,
        count(fio2) as fio2_total_6h,
        sum(new_tests)::bigint as tests_total_6h,
        sum(new_signs)::bigint as signs_total_6h
    from {{ expand_to_windows('window_inputs', 6, 'context') }}
    group by stay_id, hour
),

last_24h as (
    select
        stay_id,
        hour,
        {%- for sign in vital_signs %}
            avg({{ sign }})::float as {{ sign }}_mean_24h,
            min({{ sign }}) as {{ sign }}_min_24h,
            max({{ sign }}) as {{ sign }}_max_24h,
        {%- endfor %}
        {%- for sign in volatile_signs %}
            stddev_pop({{ sign }})::float as {{ sign }}_sd_24h,
        {%- endfor %}
        max(news2)::float as news2_max_24h,
        {%- for concept in count_concepts %}
            count({{ concept }}) as {{ concept }}_total_24h,
        {%- endfor %}
        sum(new_tests)::bigint as tests_total_24h,
        sum(new_signs)::bigint as signs_total_24h
    from {{ expand_to_windows('window_inputs', 24, 'context') }}
    group by stay_id, hour
),

inputs_48h as (
    select * from window_inputs
    where coalesce({{ (change_concepts + peak_concepts) | unique | join(', ') }}) is not null
),

last_48h as (
    select
        {%- for concept in change_concepts %}
            arg_min({{ concept }}, value_hour) as {{ concept }}_first_48h,
        {%- endfor %}
        {%- for concept in peak_concepts %}
            max({{ concept }}) as {{ concept }}_max_48h,
        {%- endfor %}
        stay_id,
        hour
    from {{ expand_to_windows('inputs_48h', 48, 'context') }}
    group by stay_id, hour
),

-- noqa: disable=RF02,ST07
window_features as (
    select *
    from latest_values
    inner join context using (stay_id, hour)
    inner join last_6h using (stay_id, hour)
    inner join last_24h using (stay_id, hour)
    left join last_48h using (stay_id, hour)
)
-- noqa: enable=RF02,ST07

select
    * exclude ( -- noqa: AM04
        news2,
        {%- for concept in change_concepts %}
            {{ concept }}_first_48h,
        {%- endfor %}
        {%- for hours, names in rates.items() %}
            {%- for name in names %}
                {{ name }}_total_{{ hours }}h,
            {%- endfor %}
        {%- endfor %}
    ),
    news2::float as news2,
    {%- for concept in change_concepts %}
        {{ concept }} - {{ concept }}_first_48h as {{ concept }}_change_48h,
    {%- endfor %}
    {%- for hours, names in rates.items() %}
        {%- for name in names %}
            ({{ name }}_total_{{ hours }}h / least(hours_recorded::integer, {{ hours }}))::float
                as {{ name }}_rate_{{ hours }}h,
        {%- endfor %}
    {%- endfor %}
    {%- for sign in volatile_signs %}
        {{ sign }} - {{ sign }}_mean_24h as {{ sign }}_trend,
    {%- endfor %}
    {{ count_non_null(tests) }}::float as kinds_of_test,
    (hour + coalesce(hours_in_hospital_before, 0))::float as hours_in_hospital,
    heart_rate / sbp as shock_index,
    urea_nitrogen / creatinine as urea_creatinine_ratio,
    spo2 / fio2 as spo2_fio2_ratio,
    (
        ((heart_rate > 90) is true)::integer
        + ((temperature not between 36 and 38) is true)::integer
        + ((respiratory_rate > 20 or paco2 < 32) is true)::integer
        + ((wbc not between 4 and 12) is true)::integer
    )::float as sirs_criteria
from window_features
