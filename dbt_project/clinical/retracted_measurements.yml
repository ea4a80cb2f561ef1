version: 2

models:
  - name: retracted_measurements
    description: >-
      One row per value that a later version replaced or cancelled. No label uses it, but a feature does for as
      long as it stood.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: taken_at, data_type: timestamp, description: When it was measured or drawn (UTC).}
      - {name: available_at, data_type: timestamp, description: When it could first be known (UTC).}
      - {name: retracted_at, data_type: timestamp, description: When it was known to be wrong (UTC).}
      - {name: concept, data_type: varchar, description: A concept of the dictionary.}
      - {name: value, data_type: double, description: "In the dictionary's unit for the concept."}
