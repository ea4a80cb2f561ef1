version: 2

models:
  - name: vasopressor_rates
    description: One row per period at one total rate of a vasopressor that SOFA scores.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: agent
        data_type: varchar
        description: norepinephrine, epinephrine, dopamine or dobutamine.
      - name: started_at
        data_type: timestamp
        description: The start (UTC).
      - name: ended_at
        data_type: timestamp
        description: The end (UTC).
      - name: rate_mcg_kg_min
        data_type: double
        description: The rate (µg/kg/min); null for an infusion whose rate is unknown.
      - name: is_weight_assumed
        data_type: boolean
        description: The rate needed a weight and the stay has none, so 70 kg is assumed.
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."
