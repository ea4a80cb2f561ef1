version: 2

sources:
  - name: settings
    tables:
      - name: wearable_sampling
        description: >-
          One row.
        columns:
          - name: sample_minutes
            data_type: integer
            description: The sampling step (minutes).

      - name: wearable_rules
        description: >-
          One row: the cohort rules.
        columns:
          - name: min_age_years
            data_type: integer
            description: The age limit (years).
          - name: min_stay_hours
            data_type: integer
            description: The shortest stay (hours).
          - name: antibiotic_free_hours
            data_type: integer
            description: How long after admission no antibiotic may be given (hours).
          - name: earliest_onset_hours
            data_type: integer
            description: The earliest onset that is kept (hours).
          - name: horizon_hours
            data_type: integer
            description: How long before onset windows are positive (hours).
          - name: first_sample
            data_type: integer
            description: The sample of the first inference.
