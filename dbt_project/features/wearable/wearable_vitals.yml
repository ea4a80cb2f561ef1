version: 2

models:
  - name: wearable_vitals
    description: >-
      One row per stay and sample with a reading: the mean of each vital sign, null where it was not
      measured.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
        constraints: [{type: not_null}]
      - name: heart_rate
        data_type: double
        description: Heart rate (/min).
      - name: sbp
        data_type: double
        description: Systolic pressure (mmHg).
      - name: dbp
        data_type: double
        description: Diastolic pressure (mmHg).
      - name: spo2
        data_type: double
        description: Oxygen saturation (%).
      - name: respiratory_rate
        data_type: double
        description: Respiratory rate (/min).
      - name: temperature
        data_type: double
        description: Body temperature (°C).
      - name: sample
        data_type: integer
        description: Counts from 1 at the start of the record.
        constraints: [{type: not_null}]
