select
    category,
    count(*) as notes,
    count(*) filter (where is_error) as excluded_as_errors,
    count(*) filter (where not has_time) as dated_only
from {{ source('staged', 'notes') }}
where category in ('imaging_report', 'physician_note', 'echo_report')
group by category
