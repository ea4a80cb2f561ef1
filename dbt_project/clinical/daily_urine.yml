version: 2

models:
  - name: daily_urine
    description: One row per urine entry that follows a full day of charting.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: taken_at
        data_type: timestamp
        description: When it was taken (UTC).
      - name: urine_ml
        data_type: double
        description: Urine in the 24 hours up to the entry (mL).
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."
