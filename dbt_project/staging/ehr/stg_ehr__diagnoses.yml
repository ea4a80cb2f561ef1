version: 2

models:
  - name: stg_ehr__diagnoses
    description: One row per coded diagnosis or recorded condition.
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: code
        data_type: varchar
        description: Upper case, letters and digits only.
      - name: condition
        data_type: varchar
        description: >-
          congenital_heart_disease, chronic_lung_disease, necrotizing_enterocolitis, ivh_or_shunt,
          surgical_condition or null.
      - name: recorded_at
        data_type: timestamp
        description: When it entered the record (UTC). Null for a discharge code, which is never a feature.
      - name: ended_at
        data_type: timestamp
        description: When it resolved (UTC); null if it did not.
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."
