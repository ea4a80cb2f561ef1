version: 2

sources:
  - name: openi
    tables:
      - name: reports
        description: One row per XML file.
        columns:
          - {name: patient_id, data_type: varchar, description: "The file's name, without its ending."}
          - {name: findings, data_type: varchar, description: The section labelled FINDINGS.}
          - {name: impression, data_type: varchar, description: The section labelled IMPRESSION.}
          - {name: major_codes, data_type: "varchar[]", description: The major MeSH codes.}
          - {name: source_file, data_type: varchar, description: The raw file.}
          - {name: source_row, data_type: bigint, description: Always 1.}
