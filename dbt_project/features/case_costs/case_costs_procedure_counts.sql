select
    procedures.stay_id,
    codes.chapter,
    cast(count(*) as integer) as procedure_count
from {{ ref('stg_case_costs__procedures') }} as procedures
inner join {{ ref('case_costs_procedure_codes') }} as codes on procedures.code = codes.code
where codes.chapter is not null
group by procedures.stay_id, codes.chapter
