version: 2

models:
  - name: stg_ehr__notes
    description: One row per note. A note from outside the ICU belongs to the nearest stay of its encounter.
    config: {meta: {separable: true}}
    columns:
      - name: note_id
        data_type: varchar
        description: Unique within the source.
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: category
        data_type: varchar
        description: >-
          imaging_report (chest radiograph or CT), physician_note (attending), echo_report,
          discharge_summary or other.
      - name: written_at
        data_type: timestamp
        description: When it was written (UTC); the start of the day if it has no time.
      - name: available_at
        data_type: timestamp
        description: When it could first be read (UTC); the end of the day if it has no time.
      - name: has_time
        data_type: boolean
        description: False when the source gives only a date.
      - name: is_error
        data_type: boolean
        description: The source marks the note as an error; it is counted and never read.
      - name: text
        data_type: varchar
        description: The text; null for the category other.
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."
