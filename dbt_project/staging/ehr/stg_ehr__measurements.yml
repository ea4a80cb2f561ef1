version: 2

models:
  - name: stg_ehr__measurements
    description: "One row per recorded value, in the dictionary's unit. Blood gases under `pao2` are arterial."
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: taken_at
        data_type: timestamp
        description: When it was measured or drawn (UTC).
      - name: available_at
        data_type: timestamp
        description: When it could first be read in the record (UTC); never before taken_at, and null if not recorded.
      - name: concept
        data_type: varchar
        description: A concept of the dictionary.
      - name: value
        data_type: double
        description: In the dictionary's unit; 1 or 0 for yes or no.
      - name: unit
        data_type: varchar
        description: The unit as written.
      - name: variable
        data_type: varchar
        description: The source's own name for what was measured.
      - name: rejection
        data_type: varchar
        description: Why the source could not give a value; null if it could.
      - name: retracted_at
        data_type: timestamp
        description: When a later version replaced or cancelled it (UTC); null if it stands.
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."
