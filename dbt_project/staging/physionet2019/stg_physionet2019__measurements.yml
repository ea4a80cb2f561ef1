version: 2

models:
  - name: stg_physionet2019__measurements
    description: >-
      One row per recorded value, timed at the end of its hour.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
        constraints: [{type: not_null}]
      - name: taken_at
        data_type: timestamp
        description: When it was measured or drawn (UTC).
        constraints: [{type: not_null}]
      - name: available_at
        data_type: timestamp
        description: When it could first be read in the record (UTC); never before taken_at.
      - name: concept
        data_type: varchar
        description: A concept of the dictionary.
      - name: value
        data_type: double
        description: The value; 1 or 0 for yes or no.
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."
