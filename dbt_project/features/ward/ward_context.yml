version: 2

models:
  - name: ward_context
    description: >-
      One row per scored hour: the patient, the current department and the last operation.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: "The stay.", constraints: [{type: not_null}]}
      - {name: hour, data_type: integer, description: "Full hours since admission.", constraints: [{type: not_null}]}
      - {name: news2, data_type: integer, description: "NEWS2 (points)."}
      - {name: site, data_type: varchar, description: "The hospital."}
      - {name: age_years, data_type: float, description: "Age at admission (years)."}
      - {name: is_male, data_type: float, description: "1 for male, 0 for female."}
      - {name: hours_in_hospital_before, data_type: float, description: "Time in hospital before the stay (hours)."}
      - {name: department_group, data_type: varchar, description: "internal, surgery, immunocompromised, excluded or other."}
      - {name: is_in_intensive_care, data_type: boolean, description: "The patient has moved to intensive care."}
      - {name: hours_since_surgery, data_type: float, description: "Since the end of the last operation (hours)."}

unit_tests:
  - name: context_uses_no_later_transfer_or_operation
    model: ward_context
    given:
      - input: ref('news2')
        format: csv
        rows: |
          stay_id,hour,scored_at
          s,1,2024-01-01 01:00
          s,5,2024-01-01 05:00
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,department
          s,Geriatrics
      - input: source('staged', 'locations')
        format: csv
        rows: |
          stay_id,department,started_at,is_intensive_care
          s,Surgical ICU,2024-01-01 04:00,true
      - input: source('staged', 'surgeries')
        format: csv
        rows: |
          stay_id,ended_at
          s,2024-01-01 03:30
          s,2024-01-01 06:00
      - input: ref('ward_departments')
        format: csv
        rows: |
          department,department_group
          Geriatrics,internal
          Surgical ICU,surgery
    expect:
      format: csv
      rows: |
        hour,department_group,is_in_intensive_care,hours_since_surgery
        1,internal,false,
        5,surgery,true,1.5
