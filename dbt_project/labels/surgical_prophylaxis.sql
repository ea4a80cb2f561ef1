-- Courses that are surgical prophylaxis, and so no suspicion of infection: a usual prophylactic agent that
-- starts within 24 hours of the end of an operation and stops within `prophylaxis_hours` of it. The Society
-- of Thoracic Surgeons' guideline (2006) ends prophylaxis by 48 hours; see docs/reference/labels.md.
with windows as (
    select * from {{ source('settings', 'suspicion_windows') }}
),

stays as (
    select
        stay_id,
        coalesce(site, '') as site,
        died_at
    from {{ ref('stays') }}
),

doses as (
    select
        drugs.stay_id,
        drugs.ingredient,
        drugs.started_at,
        greatest(drugs.started_at, drugs.ended_at) as ended_at,
        -- An order stops up to a dosing interval after its last dose.
        greatest(drugs.started_at, drugs.ended_at - to_hours(if(drugs.is_order, 12, 0))) as last_dose_at,
        windows.course_gap_hours
    from {{ select_linked_events(source('staged', 'drugs')) }} as drugs
    cross join windows
    where drugs.is_prophylaxis_agent and drugs.is_systemic and windows.prophylaxis_hours > 0
),

numbered_doses as (
    {{ number_runs('doses', 'stay_id, ingredient', 'started_at', 'ended_at', 'to_hours(course_gap_hours)') }}
),

course_periods as (
    select
        stay_id,
        ingredient,
        min(started_at) as started_at,
        max(last_dose_at) as ended_at
    from numbered_doses
    group by stay_id, ingredient, run_number
),

-- A blood culture is no preoperative routine, and a course that death ended might have continued.
courses as (
    select
        course_periods.*,
        stays.site,
        coalesce(stays.died_at <= course_periods.ended_at + interval 24 hour, false) or exists (
            select 1 from {{ select_linked_events(source('staged', 'cultures')) }} as cultures
            where
                cultures.stay_id = course_periods.stay_id
                and cultures.is_blood
                and cultures.taken_at >= course_periods.started_at - interval 24 hour
                and cultures.taken_at <= course_periods.started_at + interval 1 hour
        ) as may_be_treatment
    from course_periods
    inner join stays on course_periods.stay_id = stays.stay_id
),

surgeries as (
    select
        surgeries.stay_id,
        surgeries.ended_at,
        stays.site
    from {{ select_linked_events(source('staged', 'surgeries')) }} as surgeries
    inner join stays on surgeries.stay_id = stays.stay_id
),

operations as (
    select
        stay_id,
        ended_at,
        'surgeries' as evidence
    from surgeries
    union all
    select
        stay_id,
        coalesce(ended_at, started_at) as ended_at,
        'locations' as evidence
    from {{ select_linked_events(source('staged', 'locations')) }} as locations
    where is_operating_room
    union all
    -- Locations miss operations that end in intensive care, so only a surgeries table replaces this
    -- inference.
    select
        courses.stay_id,
        courses.started_at as ended_at,
        'short_cefazolin_course' as evidence
    from courses
    anti join surgeries on courses.site = surgeries.site
    cross join windows
    where
        courses.ingredient = 'cefazolin'
        and not courses.may_be_treatment
        and courses.ended_at <= courses.started_at + to_hours(windows.prophylaxis_hours)
)

select
    courses.stay_id,
    courses.ingredient,
    courses.started_at,
    courses.ended_at,
    operations.ended_at as operation_at,
    operations.evidence
from courses
inner join operations on courses.stay_id = operations.stay_id
cross join windows
where
    courses.started_at >= operations.ended_at - interval 24 hour
    and courses.started_at <= operations.ended_at + interval 24 hour
    and courses.ended_at <= operations.ended_at + to_hours(windows.prophylaxis_hours)
    -- The other agents are also empirical treatment.
    and (courses.ingredient = 'cefazolin' or not courses.may_be_treatment)
qualify row_number() over (
    partition by courses.stay_id, courses.ingredient, courses.started_at
    order by operations.evidence = 'short_cefazolin_course', operations.ended_at, operations.evidence
) = 1
