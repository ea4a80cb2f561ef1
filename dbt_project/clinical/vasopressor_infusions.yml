version: 2

models:
  - name: vasopressor_infusions
    description: One row per period in which one syringe or bag of any vasopressor ran at one rate.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: ingredient, data_type: varchar, description: The ingredient's name in the drug dictionary.}
      - {name: agent, data_type: varchar, description: "norepinephrine, epinephrine, dopamine, dobutamine or other."}
      - {name: is_ase_qualifying, data_type: boolean, description: A vasopressor of the CDC's Adult Sepsis Event.}
      - {name: started_at, data_type: timestamp, description: The start (UTC).}
      - {name: ended_at, data_type: timestamp, description: The end (UTC); the start for a last rate without an end.}
      - {name: rate_mcg_kg_min, data_type: double, description: The rate (µg/kg/min); null if unknown or rejected.}
      - {name: is_weight_assumed, data_type: boolean, description: "The stay has no weight, so the rate assumes 70 kg."}
      - {name: source_file, data_type: varchar, description: The raw file that the row came from.}
      - {name: source_row, data_type: bigint, description: The row's number in that file.}
