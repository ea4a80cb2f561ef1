version: 2

models:
  - name: coma_scores
    description: One row per version of an assessment of the Glasgow Coma Scale.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: taken_at
        data_type: timestamp
        description: When it was taken (UTC).
      - name: available_at
        data_type: timestamp
        description: When its last component was available (UTC).
      - name: retracted_at
        data_type: timestamp
        description: When a correction or cancellation replaced it (UTC). Labels use the rows without one.
      - name: gcs
        data_type: double
        description: The total (points, 3 to 15).
      - name: is_estimated
        data_type: boolean
        description: Speech was untestable or unrecorded, so eye plus motor was scaled to 15.
      - name: is_provisional
        data_type: boolean
        description: "Another component follows within 30 minutes. It depends on later entries."
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."
