{#
    The staged cultures. `microbiology_rows` has a row for each organism and antibiotic tested, and a specimen
    takes its most serious result. A culture goes to every ICU stay of its admission.
#}
{% macro select_admission_cultures(microbiology_rows, icustays) %}

with findings as (
    select
        hadm_id,
        coalesce(charttime, chartdate) as taken_at,
        spec_type_desc as specimen,
        specimen_terms.meaning = 'blood' as is_blood,
        coalesce({{ classify_organism('org_name') }}, 'negative') as result,
        source_file,
        source_row
    from ({{ microbiology_rows }}) as microbiology_rows
    {{ join_terms('specimen', 'spec_type_desc') }}
    where specimen_terms.meaning is not null or spec_type_desc is null
)

select
    icustays.stay_id,
    findings.taken_at,
    findings.specimen,
    findings.is_blood,
    findings.result,
    findings.source_file,
    findings.source_row
from findings
inner join {{ icustays }} as icustays on findings.hadm_id = icustays.hadm_id
qualify row_number() over (
    partition by icustays.stay_id, findings.taken_at, findings.specimen
    order by
        list_position(['pathogen', 'fungal', 'viral', 'contaminant', 'negative'], findings.result),
        findings.source_row
) = 1

{% endmacro %}
