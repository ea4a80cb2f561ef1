-- A department belongs to the first group that lists the start of one of the words in its name.
with departments as (
    select department from {{ ref('stays') }}
    union
    select department from {{ source('staged', 'locations') }}
)

select
    departments.department,
    coalesce(arg_min(words.department_group, words.priority), 'other') as department_group
from departments
left join {{ source('settings', 'ward_department_words') }} as words
    on contains(' ' || translate(lower(departments.department), '-/_(,.', '      '), ' ' || lower(words.word))
where departments.department is not null
group by departments.department
