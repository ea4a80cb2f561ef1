version: 2

models:
  - name: sofa_points
    description: One row per stay, hour and SOFA signal measured in that hour.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: hour
        data_type: integer
        description: >-
          Full hours since admission; hour 1 ends 60 minutes after it. Negative for earlier values.
      - name: signal
        data_type: varchar
        description: >-
          pf_ratio, estimated_pf_ratio, platelets, bilirubin, map, a vasopressor's name, gcs, estimated_gcs,
          creatinine or daily_urine; for the ward adaptation also spo2 and alert.
      - name: points
        data_type: tinyint
        description: The most that a reading earned in the hour (points).
      - name: value
        data_type: double
        description: >-
          The reading, in the dictionary's unit; vasopressors in µg/kg/min, P/F in mmHg, urine in mL.
      - name: taken_at
        data_type: timestamp
        description: When it was taken (UTC).
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."
