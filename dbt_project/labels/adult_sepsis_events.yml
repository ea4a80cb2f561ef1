version: 2

models:
  - name: adult_sepsis_events
    description: One row per Adult Sepsis Event and criterion of organ dysfunction that it meets.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: event_number
        data_type: integer
        description: 1 for the stay's first event.
      - name: onset_at
        data_type: timestamp
        description: The earliest of culture, dose and dysfunction (UTC); it may precede admission.
      - name: is_community_onset
        data_type: boolean
        description: Onset is on hospital day 1 or 2, or earlier.
      - name: culture_at
        data_type: timestamp
        description: The first blood culture of that calendar day (UTC).
      - name: specimen
        data_type: varchar
        description: The specimen, as written.
      - name: antimicrobial_at
        data_type: timestamp
        description: The first dose of the first qualifying antimicrobial day (UTC).
      - name: antimicrobial
        data_type: varchar
        description: That drug, in lower case.
      - name: antimicrobial_days
        data_type: integer
        description: Consecutive qualifying antimicrobial days; under 4 only before a death or transfer.
      - name: dysfunction_at
        data_type: timestamp
        description: When the event's first criterion was met (UTC).
      - name: criterion
        data_type: varchar
        description: vasopressor, ventilation, creatinine, bilirubin, platelets or lactate.
      - name: signal
        data_type: varchar
        description: The vasopressor's ingredient, invasive_ventilation or the laboratory concept.
      - name: taken_at
        data_type: timestamp
        description: When the criterion was first met in the window period (UTC).
      - name: value
        data_type: double
        description: The result, in the dictionary's unit; null for organ support.
      - name: baseline
        data_type: double
        description: The best result of the hospitalization, or for hospital onset of the window period.
      - name: source_file
        data_type: varchar
        description: The raw file that the result came from.
      - name: source_row
        data_type: bigint
        description: The row's number in that file.
