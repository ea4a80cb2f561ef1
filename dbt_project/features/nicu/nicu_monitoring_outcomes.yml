version: 2

models:
  - name: nicu_monitoring_outcomes
    description: >-
      One row per scoring time of a stay that has ended and is completely recorded, with the evaluation that
      follows within 24 hours.
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: patient_id, data_type: varchar, description: The infant.}
      - {name: hours, data_type: bigint, description: The scoring time (hours since admission).}
      - name: outcome
        data_type: varchar
        description: culture_positive, clinical or negative; null if no classified evaluation follows.
      - {name: drawn_at, data_type: timestamp, description: "That evaluation's blood culture (UTC)."}
      - {name: hours_to_evaluation, data_type: double, description: The time until that culture (hours).}

unit_tests:
  - name: an_evaluation_labels_the_24_hours_before_it
    model: nicu_monitoring_outcomes
    given:
      - input: ref('nicu_monitoring_windows')
        format: csv
        rows: |
          stay_id,hours
          septic,47
          septic,48
          septic,71
          septic,72
          excluded,48
          open,48
          truncated,48
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at,is_open
          septic,2024-01-01 00:00,false
          excluded,2024-01-01 00:00,false
          open,2024-01-01 00:00,true
          truncated,2024-01-01 00:00,false
      - input: ref('event_coverage')
        format: csv
        rows: |
          stay_id,is_truncated
          septic,false
          truncated,true
      - input: ref('nicu_evaluations')
        format: csv
        rows: |
          stay_id,drawn_at,outcome
          septic,2024-01-04 00:00,clinical
          septic,2024-01-04 00:30,
          excluded,2024-01-04 00:00,
    expect:
      format: csv
      rows: |
        stay_id,hours,outcome
        septic,47,
        septic,48,clinical
        septic,71,clinical
        septic,72,
        excluded,48,
