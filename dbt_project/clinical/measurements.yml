version: 2

models:
  - name: measurements
    description: >-
      One row per possible value within its stay, in the dictionary's unit. A retracted value has no row.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
        constraints: [{type: not_null}]
      - name: taken_at
        data_type: timestamp
        description: When it was measured or drawn (UTC).
        constraints: [{type: not_null}]
      - name: available_at
        data_type: timestamp
        description: "When it could first be known (UTC), never before it was taken. A laboratory result with no recorded time gets the source's delay."
        constraints: [{type: not_null}]
      - name: concept
        data_type: varchar
        description: A concept of the dictionary.
        constraints: [{type: not_null}]
      - name: value
        data_type: double
        description: "In the dictionary's unit for the concept."
        constraints: [{type: not_null}]
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."

unit_tests:
  - name: inspired_oxygen_is_a_fraction_or_a_percentage
    model: measurements
    given:
      - &stays
        input: source('staged', 'stays')
        rows:
          - {stay_id: adult, admitted_at: 2150-01-10 10:00:00, ended_at: 2150-01-12 10:00:00}
          - {stay_id: infant, admitted_at: 2150-01-10 10:00:00, ended_at: 2150-01-12 10:00:00, is_neonate: true}
      - &concepts {input: ref('concepts')}
      - &delay {input: "source('settings', 'laboratory_delay')", rows: [{minutes: 120}]}
      - input: source('staged', 'measurements')
        format: csv
        rows: |
          stay_id,taken_at,concept,value,unit,source_row
          adult,2150-01-10 11:00,fio2,0.5,,1
          adult,2150-01-10 11:00,fio2,50,%,2
          adult,2150-01-10 11:00,fio2,1,%,3
          adult,2150-01-10 11:00,fio2,4,,4
          adult,2150-01-10 11:00,fio2,-50,,5
          adult,2150-01-10 11:00,fio2,4000,,6
    expect:
      rows:
        - {source_row: 1, value: 0.5}
        - {source_row: 2, value: 0.5}
        - {source_row: 3, value: 1}

  - name: impossible_values_are_rejected
    model: measurements
    given:
      - *stays
      - *concepts
      - *delay
      - input: source('staged', 'measurements')
        format: csv
        rows: |
          stay_id,taken_at,concept,value,unit,source_row
          adult,2150-01-10 11:00,temperature,37,°F,1
          adult,2150-01-10 11:00,temperature,98.9,°C,2
          adult,2150-01-10 11:00,creatinine,1,UMOL/l,3
          adult,2150-01-10 11:00,creatinine,88,mg/dL,4
          adult,2150-01-10 11:00,bilirubin,NaN,,5
          adult,2150-01-10 11:00,weight,0.9,g,6
          infant,2150-01-10 11:00,weight,0.9,g,7
          adult,2151-01-12 10:00,heart_rate,80,,8
    expect:
      rows:
        - {source_row: 1, value: 37}
        - {source_row: 3, value: 1}
        - {source_row: 7, value: 0.9}
