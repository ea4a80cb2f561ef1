-- The episode is the unit stay. eICU has no dates, so every hospital admission is placed on one day, at its
-- recorded time of day. The unit stays of an admission then share a clock.
with patients as (
    select
        patient.*,
        sex_terms.meaning as sex,
        date '2100-01-01' + coalesce(try_cast(patient.hospitaladmittime24 as time), time '00:00')
        - to_minutes(patient.hospitaladmitoffset) as admitted_at
    from {{ source('eicu', 'patient') }} as patient
    {{ join_terms('sex', 'patient.gender') }}
),

-- Two things show an antibacterial without giving its doses: an order of an unknown drug in the therapeutic
-- class 19 or 20, and an entry in `treatment`, which is dated when the list was updated.
antibacterial_entries as (
    select
        orders.stay_id,
        drug_terms.meaning is not null as is_named_order
    from {{ source('eicu', 'medication') }} as orders
    {{ join_terms('drug', 'orders.drug') }}
    where
        orders.exclusion is null
        and (
            drug_terms.drug_class = 'antimicrobial'
            or (orders.gtc in (19, 20) and coalesce(drug_terms.meaning, drug_terms.reason) is null)
        )
    union all
    select
        stay_id,
        false as is_named_order
    from {{ source('eicu', 'treatment') }}
    where
        regexp_matches(treatmentstring, 'antibacterial|antibiotic')
        and treatmentstring not like '%prophyla%'
),

undecided_encounters as (
    select patients.encounter_id
    from antibacterial_entries
    inner join patients on antibacterial_entries.stay_id = patients.stay_id
    group by patients.encounter_id
    having not bool_or(antibacterial_entries.is_named_order)
)

select
    stay_id,
    patient_id,
    encounter_id,
    hospitalid as site,
    unittype as department,
    admitted_at,
    admitted_at + to_minutes(greatest(unitdischargeoffset, 0)) as ended_at,
    admitted_at + to_minutes(case
        when unitdischargestatus ilike 'expired' then unitdischargeoffset
        when hospitaldischargestatus ilike 'expired'
            then greatest(hospitaldischargeoffset, unitdischargeoffset)
    end) as died_at,
    admitted_at + to_minutes(greatest(hospitaldischargeoffset, unitdischargeoffset, 0)) as discharged_at,
    hospitaldischargelocation ilike 'other hospital' as is_transferred,
    greatest(-hospitaladmitoffset, 0) / 60 as hours_in_hospital_before,
    age as age_years,
    is_age_masked,
    sex,
    false as is_open,
    false as has_dates,
    true as has_relative_times,
    lower(unitstaytype) is distinct from 'stepdown/other' as is_intensive_care,
    encounter_id in (select undecided_encounters.encounter_id from undecided_encounters) as has_unnamed_drugs,
    source_file,
    source_row
from patients
