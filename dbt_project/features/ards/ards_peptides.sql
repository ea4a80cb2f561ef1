-- NT-proBNP runs far higher than BNP, so each value keeps the name of its assay.
select
    stays.encounter_id,
    stays.patient_id,
    measurements.taken_at,
    measurements.concept as peptide,
    measurements.value as value_pg_ml
from {{ ref('measurements') }} as measurements
inner join {{ ref('stays') }} as stays on measurements.stay_id = stays.stay_id
where measurements.concept in ('bnp', 'nt_probnp')
