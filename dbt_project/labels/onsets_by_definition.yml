version: 2

models:
  - name: onsets_by_definition
    description: One row per definition and stay that is septic under it.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: definition
        data_type: varchar
        description: The name of the label definition.
      - name: onset_at
        data_type: timestamp
        description: Sepsis onset (UTC).
      - name: label_from_at
        data_type: timestamp
        description: The first positive time (UTC); the onset, unless the source supplies another.
      - name: is_present_on_arrival
        data_type: boolean
        description: "The dysfunction came in the stay's first hours; if supplied, the first row is positive."
      - name: suspected_at
        data_type: timestamp
        description: The earlier of the culture and the drug (UTC).
      - name: antimicrobial_at
        data_type: timestamp
        description: When the drug was started (UTC).
      - name: antimicrobial
        data_type: varchar
        description: The drug, in lower case.
      - name: culture_at
        data_type: timestamp
        description: When the culture was taken (UTC); null under a rule without cultures.
      - name: specimen
        data_type: varchar
        description: What was cultured.
      - name: dysfunction_at
        data_type: timestamp
        description: The end of the hour in which SOFA had risen, or of the stay if sooner (UTC).
      - name: baseline_sofa
        data_type: tinyint
        description: The score that the rise is counted from (points).
      - name: sofa_at_onset
        data_type: tinyint
        description: The score at that hour (points).
