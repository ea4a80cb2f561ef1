-- The inputs of the trees that the network is distilled from. No column counts time from admission.
-- A column that is computed from one of the six signs starts with that sign's name.
{% set signs = ['heart_rate', 'sbp', 'dbp', 'spo2', 'respiratory_rate', 'temperature'] %}
{% set timed_concepts = ['temperature', 'fio2', 'lactate', 'wbc', 'creatinine', 'glucose', 'paco2'] %}
{% set counted_concepts = ['temperature', 'respiratory_rate', 'dbp', 'fio2', 'lactate', 'wbc'] %}

select
    {%- for concept in list_hourly_concepts() %}
        {{ forward_fill_concept(concept) }} as {{ concept }},
    {%- endfor %}
    {%- for sign in signs %}
        (avg({{ sign }}) over {{ trailing_window(6) }})::float as {{ sign }}_mean_6h,
        (avg({{ sign }}) over {{ trailing_window(24) }})::float as {{ sign }}_mean_24h,
        min({{ sign }}) over {{ trailing_window(24) }} as {{ sign }}_min_24h,
        max({{ sign }}) over {{ trailing_window(24) }} as {{ sign }}_max_24h,
    {%- endfor %}
    {%- for concept in timed_concepts %}
        nullif(hour - {{ forward_fill(concept ~ '_taken_hours') }}, 'inf') as {{ concept }}_age_hours,
    {%- endfor %}
    {%- for concept in counted_concepts %}
        (count({{ concept }}) over {{ trailing_window(24) }} / count(*) over {{ trailing_window(24) }})::float
            as {{ concept }}_rate_24h,
    {%- endfor %}
    stay_id,
    hour
from {{ ref('hourly_values') }}
