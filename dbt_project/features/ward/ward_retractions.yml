version: 2

models:
  - name: ward_retractions
    description: >-
      One row per hour with a retracted or restored value, and period between its retractions: what windows omit.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: "The stay.", constraints: [{type: not_null}]}
      - {name: hour, data_type: integer, description: "The row of hourly_values.", constraints: [{type: not_null}]}
      - {name: known_from, data_type: integer, description: "The first scored hour of the period."}
      - {name: known_until, data_type: integer, description: "The first scored hour after it; null for the last period."}
      - {name: omitted_columns, data_type: "varchar[]", description: "Concepts, and news2, that are omitted in the period."}
