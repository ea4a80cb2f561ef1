-- One row per scoring time of a completely recorded stay, with the outcome of an evaluation in the next
-- 24 hours. Classified evaluations are over 24 hours apart, so there is at most one.
with scoring_times as (
    select
        windows.stay_id,
        windows.patient_id,
        windows.hours,
        stays.admitted_at + to_hours(windows.hours) as scored_at
    from {{ ref('nicu_monitoring_windows') }} as windows
    inner join {{ ref('stays') }} as stays on windows.stay_id = stays.stay_id
    left join {{ ref('event_coverage') }} as coverage on windows.stay_id = coverage.stay_id
    where not stays.is_open and not coalesce(coverage.is_truncated, false)
)

select
    scoring_times.stay_id,
    scoring_times.patient_id,
    scoring_times.hours,
    evaluations.outcome,
    evaluations.drawn_at,
    epoch(evaluations.drawn_at - scoring_times.scored_at) / 3600 as hours_to_evaluation
from scoring_times
left join {{ ref('nicu_evaluations') }} as evaluations
    on
        scoring_times.stay_id = evaluations.stay_id
        and evaluations.outcome is not null
        and scoring_times.scored_at < evaluations.drawn_at
        and evaluations.drawn_at <= scoring_times.scored_at + interval 24 hour
