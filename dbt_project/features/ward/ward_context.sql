-- What is known at each scored hour besides measurements: who the patient is, where, and since when.
with hours as (
    select
        stay_id,
        hour,
        scored_at,
        news2
    from {{ ref('news2') }}
),

-- Of two transfers at one time, the name decides, so that the order of rows never matters.
arrivals as (
    select
        stay_id,
        started_at,
        max(department) as department,
        bool_or(is_intensive_care) as is_intensive_care
    from {{ source('staged', 'locations') }}
    group by stay_id, started_at
)

select
    hours.stay_id,
    hours.hour,
    hours.news2,
    stays.site,
    stays.age_years::float as age_years,
    (stays.sex = 'male')::float as is_male,
    stays.hours_in_hospital_before::float as hours_in_hospital_before,
    coalesce(departments.department_group, 'other') as department_group,
    coalesce(arrivals.is_intensive_care, false) as is_in_intensive_care,
    (epoch(hours.scored_at - surgeries.ended_at) / 3600)::float as hours_since_surgery
from hours
inner join {{ ref('stays') }} as stays on hours.stay_id = stays.stay_id
asof left join arrivals on hours.stay_id = arrivals.stay_id and hours.scored_at >= arrivals.started_at
asof left join {{ source('staged', 'surgeries') }} as surgeries
    on hours.stay_id = surgeries.stay_id and hours.scored_at >= surgeries.ended_at
left join {{ ref('ward_departments') }} as departments
    on coalesce(arrivals.department, stays.department) = departments.department
