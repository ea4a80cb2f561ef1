version: 2

models:
  - name: earlier_results
    description: One row per stay and result of its patient from the 365 days before admission.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay that follows the result.}
      - {name: concept, data_type: varchar, description: "creatinine, bilirubin or platelets."}
      - {name: value, data_type: double, description: "The result, in the dictionary's unit."}
      - {name: taken_at, data_type: timestamp, description: When it was drawn (UTC).}
      - {name: is_same_encounter, data_type: boolean, description: It was drawn in the same hospital admission.}
      - {name: source_file, data_type: varchar, description: The raw file that the row came from.}
      - {name: source_row, data_type: bigint, description: "The row's number in that file."}
