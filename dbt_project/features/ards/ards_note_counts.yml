version: 2

models:
  - name: ards_note_counts
    description: One row per category of note that the study reads.
    columns:
      - {name: category, data_type: varchar, description: "imaging_report, physician_note or echo_report."}
      - {name: notes, data_type: bigint, description: "All notes of the category."}
      - name: excluded_as_errors
        data_type: bigint
        description: "Those marked as errors, which are never read."
      - {name: dated_only, data_type: bigint, description: "Those with a date and no time."}
