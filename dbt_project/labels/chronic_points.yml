version: 2

models:
  - name: chronic_points
    description: One row per stay with a suspicion and laboratory signal that scored points before it.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: signal, data_type: varchar, description: "creatinine, bilirubin or platelets."}
      - {name: points, data_type: tinyint, description: The chronic part of the organ's score (points).}
      - {name: value, data_type: double, description: "The best result that was compared, in the dictionary's unit."}
      - {name: taken_at, data_type: timestamp, description: When it was drawn (UTC).}
      - {name: source_file, data_type: varchar, description: The raw file that the row came from.}
      - {name: source_row, data_type: bigint, description: "The row's number in that file."}
