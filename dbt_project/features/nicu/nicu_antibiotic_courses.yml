version: 2

models:
  - name: nicu_antibiotic_courses
    description: >-
      One row per course of systemic antimicrobials. Doses up to 48 hours apart are one course.
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: started_at
        data_type: timestamp
        description: The first dose (UTC).
      - name: ended_at
        data_type: timestamp
        description: The end of the last dose (UTC).

unit_tests:
  - name: doses_up_to_48_hours_apart_are_one_course
    model: nicu_antibiotic_courses
    given:
      - input: source('staged', 'drugs')
        format: csv
        rows: |
          stay_id,drug_class,is_systemic,started_at,ended_at
          at_limit,antimicrobial,true,2024-01-01 00:00,
          at_limit,antimicrobial,true,2024-01-03 00:00,
          over_limit,antimicrobial,true,2024-01-01 00:00,
          over_limit,antimicrobial,true,2024-01-03 00:01,
          over_limit,antimicrobial,true,2024-01-03 00:01,
          long_order,antimicrobial,true,2024-01-01 00:00,2024-01-09 00:00
          long_order,antimicrobial,true,2024-01-02 00:00,
          long_order,antimicrobial,true,2024-01-10 00:00,
          eye_drops,antimicrobial,false,2024-01-01 00:00,
          dopamine,vasopressor,true,2024-01-01 00:00,
    expect:
      format: csv
      rows: |
        stay_id,started_at,ended_at
        at_limit,2024-01-01 00:00,2024-01-03 00:00
        over_limit,2024-01-01 00:00,2024-01-01 00:00
        over_limit,2024-01-03 00:01,2024-01-03 00:01
        long_order,2024-01-01 00:00,2024-01-10 00:00
