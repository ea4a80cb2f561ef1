version: 2

models:
  - name: suspected_infections
    description: One row per stay, rule and time of suspicion.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: suspicion_rule
        data_type: varchar
        description: >-
          culture_and_antimicrobial, culture_and_two_doses, antimicrobials_only or first_antimicrobial.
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
