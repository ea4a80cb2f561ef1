version: 2

models:
  - name: ward_measurement_counts
    description: >-
      One row per stay and variable measured before its episode ended.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: "The stay.", constraints: [{type: not_null}]}
      - {name: variable, data_type: varchar, description: "A concept of the dictionary."}
      - {name: measurements, data_type: integer, description: "How many times it was measured."}
