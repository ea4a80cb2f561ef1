{#
    Each row of `inputs`, once for every `hour` of `scored_hours` whose trailing window of `hours` contains it.
    `inputs` has `stay_id`, `value_hour`, and the period in which the row applies: `known_from` and `known_until`.
    Grouping these rows takes less than half the time of as many window functions with a frame.
#}
{% macro expand_to_windows(inputs, hours, scored_hours) -%}
    (
        select * from (
            select
                *,
                unnest(range(known_from, least(known_until, value_hour + {{ hours }})))::integer as hour
            from {{ inputs }}
        )
        semi join {{ scored_hours }} using (stay_id, hour)
    )
{%- endmacro %}
