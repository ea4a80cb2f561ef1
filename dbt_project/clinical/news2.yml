version: 2

models:
  - name: news2
    description: >-
      NEWS2 and its items at each row of hourly_values. An item not measured in 24 hours is null.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: "The stay.", constraints: [{type: not_null}]}
      - {name: hour, data_type: integer, description: "Full hours since admission.", constraints: [{type: not_null}]}
      - {name: scored_at, data_type: timestamp, description: "The end of that hour (UTC)."}
      - {name: respiratory_rate_points, data_type: integer, description: "Respiratory rate (points)."}
      - {name: spo2_points, data_type: integer, description: "Oxygen saturation on scale 1 (points)."}
      - {name: spo2_scale_2_points, data_type: integer, description: "Oxygen saturation on scale 2 (points)."}
      - {name: oxygen_points, data_type: integer, description: "Air or oxygen (points)."}
      - {name: sbp_points, data_type: integer, description: "Systolic pressure (points)."}
      - {name: heart_rate_points, data_type: integer, description: "Pulse (points)."}
      - {name: consciousness_points, data_type: integer, description: "Consciousness (points)."}
      - {name: temperature_points, data_type: integer, description: "Temperature (points)."}
      - {name: news2, data_type: integer, description: "The total, on scale 1 unless scale 2 is prescribed (points).", constraints: [{type: not_null}]}
      - {name: items_measured, data_type: integer, description: "How many of the seven items are known."}

unit_tests:
  - name: news2_respiratory_rate_bands
    model: news2
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at
          s,2024-01-01 00:00
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,respiratory_rate,respiratory_rate_taken_hours
          s,0,,
          s,1,8,1
          s,2,8.4,2
          s,3,8.5,3
          s,4,9,4
          s,5,11,5
          s,6,12,6
          s,7,20,7
          s,8,21,8
          s,9,24,9
          s,10,25,10
    expect:
      format: csv
      rows: |
        hour,respiratory_rate_points,news2
        0,,0
        1,3,3
        2,3,3
        3,1,1
        4,1,1
        5,1,1
        6,0,0
        7,0,0
        8,2,2
        9,2,2
        10,3,3

  - name: news2_spo2_bands
    model: news2
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at
          s,2024-01-01 00:00
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,spo2,spo2_taken_hours
          s,0,,
          s,1,91,1
          s,2,92,2
          s,3,93,3
          s,4,94,4
          s,5,95,5
          s,6,95.5,6
          s,7,96,7
    expect:
      format: csv
      rows: |
        hour,spo2_points,news2
        0,,0
        1,3,3
        2,2,2
        3,2,2
        4,1,1
        5,1,1
        6,0,0
        7,0,0

  - name: news2_sbp_bands
    model: news2
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at
          s,2024-01-01 00:00
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,sbp,sbp_taken_hours
          s,0,,
          s,1,90,1
          s,2,91,2
          s,3,100,3
          s,4,101,4
          s,5,110,5
          s,6,111,6
          s,7,219,7
          s,8,220,8
    expect:
      format: csv
      rows: |
        hour,sbp_points,news2
        0,,0
        1,3,3
        2,2,2
        3,2,2
        4,1,1
        5,1,1
        6,0,0
        7,0,0
        8,3,3

  - name: news2_heart_rate_bands
    model: news2
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at
          s,2024-01-01 00:00
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,heart_rate,heart_rate_taken_hours
          s,0,,
          s,1,40,1
          s,2,41,2
          s,3,50,3
          s,4,51,4
          s,5,90,5
          s,6,91,6
          s,7,110,7
          s,8,111,8
          s,9,130,9
          s,10,131,10
    expect:
      format: csv
      rows: |
        hour,heart_rate_points,news2
        0,,0
        1,3,3
        2,1,1
        3,1,1
        4,0,0
        5,0,0
        6,1,1
        7,1,1
        8,2,2
        9,2,2
        10,3,3

  - name: news2_temperature_bands
    model: news2
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at
          s,2024-01-01 00:00
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,temperature,temperature_taken_hours
          s,0,,
          s,1,35.0,1
          s,2,35.1,2
          s,3,36.0,3
          s,4,36.1,4
          s,5,38.0,5
          s,6,38.04,6
          s,7,38.05,7
          s,8,38.1,8
          s,9,39.0,9
          s,10,39.1,10
    expect:
      format: csv
      rows: |
        hour,temperature_points,news2
        0,,0
        1,3,3
        2,1,1
        3,1,1
        4,0,0
        5,0,0
        6,0,0
        7,1,1
        8,1,1
        9,1,1
        10,2,2

  - name: news2_scale_2_bands_on_air_and_on_oxygen
    model: news2
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at
          s,2024-01-01 00:00
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,spo2,spo2_taken_hours,oxygen_flow,oxygen_flow_taken_hours,spo2_scale_2
          s,0,,,,,1
          s,1,83,1,0,1,
          s,2,84,2,0,2,
          s,3,85,3,0,3,
          s,4,86,4,0,4,
          s,5,87,5,0,5,
          s,6,88,6,0,6,
          s,7,93,7,0,7,
          s,8,100,8,0,8,
          s,9,83,9,2,9,
          s,10,84,10,2,10,
          s,11,85,11,2,11,
          s,12,86,12,2,12,
          s,13,87,13,2,13,
          s,14,88,14,2,14,
          s,15,92,15,2,15,
          s,16,93,16,2,16,
          s,17,94,17,2,17,
          s,18,95,18,2,18,
          s,19,96,19,2,19,
          s,20,97,20,2,20,
          s,21,97,21,2,21,0
    expect:
      format: csv
      rows: |
        hour,spo2_scale_2_points,news2
        0,,0
        1,3,3
        2,2,2
        3,2,2
        4,1,1
        5,1,1
        6,0,0
        7,0,0
        8,0,0
        9,3,5
        10,2,4
        11,2,4
        12,1,3
        13,1,3
        14,0,2
        15,0,2
        16,1,3
        17,1,3
        18,2,4
        19,2,4
        20,3,5
        21,3,2

  - name: news2_oxygen_follows_the_latest_flow_or_fraction
    model: news2
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at
          s,2024-01-01 00:00
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,oxygen_flow,oxygen_flow_taken_hours,fio2,fio2_taken_hours
          s,0,,,,
          s,1,,,0.21,1
          s,2,,,0.22,2
          s,3,0,3,,
          s,4,0.5,4,,
          s,5,0,5,0.4,5
    expect:
      format: csv
      rows: |
        hour,oxygen_points
        0,
        1,0
        2,2
        3,0
        4,2
        5,2

  - name: news2_consciousness_prefers_the_coma_score
    model: news2
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at
          s,2024-01-01 00:00
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,gcs,gcs_taken_hours,alert,alert_taken_hours
          s,0,,,,
          s,1,15,1,,
          s,2,14,2,,
          s,3,,,1,3
          s,4,,,0,4
          s,5,15,5,0,5
    expect:
      format: csv
      rows: |
        hour,consciousness_points
        0,
        1,0
        2,3
        3,0
        4,3
        5,0

  - name: news2_adds_its_items_until_each_is_a_day_old
    model: news2
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at
          s,2024-01-01 00:00
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,heart_rate,heart_rate_taken_hours,sbp,sbp_taken_hours
          s,1,135,1,,
          s,24,,,95,23.5
          s,25,,,,
    expect:
      format: csv
      rows: |
        hour,scored_at,news2,items_measured
        1,2024-01-01 01:00,3,1
        24,2024-01-02 00:00,5,2
        25,2024-01-02 01:00,2,1
