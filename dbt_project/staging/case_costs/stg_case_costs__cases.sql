with cases as (
    select * from {{ source('case_costs', 'cases') }}
),

spellings as (
    select
        list(spelling) filter (where meaning = 'female') as female,
        list(spelling) filter (where meaning = 'male') as male,
        list(spelling) filter (where meaning = 'died') as died,
        list(spelling) filter (where meaning = 'not_acute') as not_acute
    from {{ source('case_costs', 'spellings') }}
)

select
    cases.stay_id,
    cases.patient_id,
    cases.hospital,
    cast(cases.year as varchar) as data_year,
    cases.age_years,
    case
        when list_contains(spellings.female, lower(cases.sex)) then 'female'
        when list_contains(spellings.male, lower(cases.sex)) then 'male'
    end as sex,
    list_contains(spellings.died, lower(cases.died)) as has_died,
    not list_contains(coalesce(spellings.not_acute, []), lower(cases.care_type)) as is_acute,
    cases.cost_total_costs as total_costs,
    cases.source_file,
    cases.source_row
from cases
cross join spellings
