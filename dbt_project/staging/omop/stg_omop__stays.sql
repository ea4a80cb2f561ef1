with newest_measurements as (
    select
        measurements.stay_id,
        max(greatest(measurements.taken_at, measurements.available_at)) as newest_at
    from {{ ref('stg_omop__measurements') }} as measurements
    inner join {{ source('omop', 'admissions') }} as admissions on measurements.stay_id = admissions.stay_id
    where admissions.ended_at is null
    group by measurements.stay_id
),

stays_with_unnamed_drugs as (
    select distinct exposures.stay_id
    from ({{ select_omop_events('drug_exposure') }}) as exposures
    {{ join_terms('drug', 'exposures.drug') }}
    where
        exposures.drug like 'unnamed %' and coalesce(drug_terms.meaning, drug_terms.reason) is null
        and not {{ is_omop_medication_history('exposures') }}
),

deaths as (
    select
        patient_id,
        min(start_date) as death_date,
        -- Midnight is the CDM's placeholder for an unknown time.
        min(coalesce(nullif(start_datetime, start_date), start_date + interval 1 day)) as died_at
    from {{ source('omop', 'death') }}
    group by patient_id
),

-- Only the year of birth is required. Without the rest, the middle of the year or month is assumed.
persons as (
    select
        patient_id,
        gender_concept_id,
        coalesce(
            birth_datetime,
            try(make_date(year_of_birth, month_of_birth, day_of_birth)),
            try(make_date(year_of_birth, month_of_birth, 15)),
            try(make_date(year_of_birth, 7, 1))
        ) as born_at
    from {{ source('omop', 'person') }}
),

admissions as (
    select
        admissions.*,
        deaths.died_at,
        deaths.died_at >= admissions.admitted_at
        and deaths.death_date <= coalesce(admissions.ended_at, deaths.death_date) as has_died
    from {{ source('omop', 'admissions') }} as admissions
    left join deaths on admissions.patient_id = deaths.patient_id
)

select
    admissions.stay_id,
    admissions.patient_id,
    admissions.admitted_at,
    greatest(
        admissions.admitted_at,
        coalesce(
            admissions.ended_at, if(admissions.has_died, admissions.died_at, newest_measurements.newest_at)
        )
    ) as ended_at,
    if(admissions.has_died, least(admissions.died_at, admissions.ended_at), null) as died_at,
    -- Hospice; Inpatient Visit; Inpatient Hospital; General Acute Care Hospital.
    visits.discharged_to_concept_id in (8546, 9201, 8717, 38004279) as is_transferred,
    visits.time_zone,
    if(
        persons.born_at > admissions.admitted_at,
        0,
        epoch(admissions.admitted_at - persons.born_at) / 86400 / 365.25
    ) as age_years,
    case persons.gender_concept_id when 8507 then 'male' when 8532 then 'female' end as sex,
    age_years < 1 as is_neonate,
    admissions.ended_at is null and admissions.has_died is not true as is_open,
    true as has_dates,
    visits.visit_class = 'intensive_care' as is_intensive_care,
    stays_with_unnamed_drugs.stay_id is not null as has_unnamed_drugs,
    visits.source_file,
    visits.source_row
from admissions
inner join {{ source('omop', 'visit_occurrence') }} as visits on admissions.stay_id = visits.stay_id
left join persons on admissions.patient_id = persons.patient_id
left join newest_measurements on admissions.stay_id = newest_measurements.stay_id
left join stays_with_unnamed_drugs on admissions.stay_id = stays_with_unnamed_drugs.stay_id
