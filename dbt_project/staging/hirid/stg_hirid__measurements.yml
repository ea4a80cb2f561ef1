version: 2

models:
  - name: stg_hirid__measurements
    description: >-
      One row per value that SOFA or NEWS2 reads. Of the monitors' readings it has each hour's lowest mean
      pressure and last vital signs.
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
        constraints: [{type: not_null}]
      - name: taken_at
        data_type: timestamp
        description: When it was observed.
        constraints: [{type: not_null}]
      - name: available_at
        data_type: timestamp
        description: When it was stored.
      - name: concept
        data_type: varchar
        description: A concept of the dictionary.
        constraints: [{type: not_null}]
      - name: value
        data_type: double
        description: The value; for ventilated, 1 or 0.
      - name: unit
        data_type: varchar
        description: The unit; null means the dictionary's.
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: The row's number in that file; for a summary, that of its first row.
