{#
    The staged measurements of MIMIC-III and MIMIC-IV. It continues a `with` clause that defines items,
    chartevents, labevents (with specimen_id and storetime), outputevents and procedureevents.
#}
{% macro select_mimic_measurements() %}

-- Only listed items are landed. After an inner join DuckDB would expect few rows, and hash all of them later.
chart_events as not materialized (
    select
        events.*,
        items.concept,
        items.unit
    from chartevents as events
    left join items on events.itemid = items.itemid and items.raw_table = 'chartevents'
),

chart_values as (
    select
        patient_id,
        icustay_id,
        charttime,
        storetime,
        concept as variable,
        if(valuenum is null or concept = 'oxygen_device', value, null) as cell,
        -- CareVue and MetaVision store an intubated patient's verbal response as 1.
        if(
            concept = 'gcs_verbal' and value in ('1.0 ET/Trach', 'No Response-ETT'),
            0,
            coalesce(valuenum, try_cast(value as double))
        ) as number,
        unit,
        source_file,
        source_row
    from chart_events
    where (concept in ('ventilator_setting', 'extubation')) is not true
),

ventilation_entries as (
    select
        patient_id,
        icustay_id,
        charttime,
        storetime,
        'ventilated' as concept,
        case
            when concept = 'extubation' then if(value in ('Extubated', 'Self Extubation'), 0, null)
            when
                value in ('Other', 'Other/Remarks', 'Standby') or (value is null and valuenum is null)
                then null
            when value in ('NIV', 'NIV-ST') then 0
            else 1
        end as value,
        source_file,
        source_row
    from chart_events
    where concept in ('ventilator_setting', 'extubation')
    union all by name
    select
        events.patient_id,
        events.icustay_id,
        events.starttime as charttime,
        'ventilated' as concept,
        0 as value,
        events.source_file,
        events.source_row
    from procedureevents as events
    inner join items on events.itemid = items.itemid and items.concept = 'extubation'
    where events.statusdescription is distinct from 'Rewritten'
),

tests as not materialized (
    select
        events.*,
        items.concept,
        coalesce(items.unit, events.valueuom) as unit
    from labevents as events
    inner join items on events.itemid = items.itemid and items.raw_table = 'labevents'
),

arterial_draws as (
    select
        patient_id,
        specimen_id
    from tests
    where concept = 'specimen_type'
    group by patient_id, specimen_id
    having bool_and(value in ('ART', 'ART.'))
),

test_values as (
    select
        tests.patient_id,
        tests.charttime,
        tests.storetime,
        -- These names are in no dictionary, so venous and unmarked gases are counted as rejected.
        case
            when arterial_draws.specimen_id is not null then tests.concept
            when tests.concept = 'pao2' then 'po2_not_arterial'
            when tests.concept = 'paco2' then 'pco2_not_arterial'
            when tests.concept = 'sao2' then 'so2_not_arterial'
            else tests.concept
        end as variable,
        if(tests.valuenum is null, tests.value, null) as cell,
        coalesce(tests.valuenum, try_cast(tests.value as double)) as number,
        tests.unit,
        tests.source_file,
        tests.source_row
    from tests
    left join arterial_draws
        on tests.patient_id = arterial_draws.patient_id and tests.specimen_id = arterial_draws.specimen_id
    where tests.concept != 'specimen_type'
),

urine as (
    select
        events.patient_id,
        events.icustay_id,
        events.charttime,
        max(events.storetime) as storetime,
        'urine_output' as concept,
        -- Fluid run into the bladder comes out with the urine.
        sum(if(items.concept = 'bladder_irrigant', -events.value, events.value)) as value,
        arg_min(events.source_file, events.source_row) as source_file,
        min(events.source_row) as source_row
    from outputevents as events
    inner join items on events.itemid = items.itemid and items.raw_table = 'outputevents'
    group by events.patient_id, events.icustay_id, events.charttime
),

entries as not materialized (
    select * from chart_values
    union all by name
    select * from test_values
),

events as not materialized (
    select * from ({{ select_resolved_measurements('entries') }})
    where cell_status is null
    union all by name
    select * from ventilation_entries
    where value is not null
    union all by name
    select * from urine
)

-- Tests name no ICU stay, and those from the emergency department often no admission either.
select
    coalesce(events.icustay_id::varchar, stay_periods.stay_id) as stay_id,
    events.charttime as taken_at,
    if(events.storetime is null, null, greatest(events.charttime, events.storetime)) as available_at,
    events.concept,
    events.value,
    events.unit,
    events.rejection,
    events.source_file,
    events.source_row
from events
{{ join_stay_periods('if(events.icustay_id is null, events.patient_id, null)', 'events.charttime', true) }}

{% endmacro %}
