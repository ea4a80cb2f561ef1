version: 2

models:
  - name: stg_openi__reports
    description: One row per report.
    columns:
      - {name: note_id, data_type: varchar, description: "The file's name, without its ending."}
      - name: patient_id
        data_type: varchar
        description: "The same, since the collection names no patients."
      - {name: text, data_type: varchar, description: "The findings and impression; null if it has neither."}
      - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
