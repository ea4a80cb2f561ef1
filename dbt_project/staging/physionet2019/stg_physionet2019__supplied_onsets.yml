version: 2

models:
  - name: stg_physionet2019__supplied_onsets
    description: >-
      One row per septic stay. The Challenge's label turns on six hours before onset.
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
        constraints: [{type: not_null}]
      - name: onset_at
        data_type: timestamp
        description: Sepsis onset (UTC).
        constraints: [{type: not_null}]
      - name: label_from_at
        data_type: timestamp
        description: The first time that the source labels positive (UTC).

unit_tests:
  - name: onset_is_six_hours_after_the_first_labelled_hour
    model: stg_physionet2019__supplied_onsets
    given:
      - input: source('physionet2019', 'hours')
        format: csv
        rows: |
          stay_id,iculos,sepsislabel
          septic,3,false
          septic,4,true
          septic,5,true
          well,1,false
    expect:
      rows:
        - {stay_id: septic, label_from_at: 2000-01-01 04:00:00, onset_at: 2000-01-01 10:00:00}
