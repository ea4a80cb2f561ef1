version: 2

models:
  - name: ase_presumed_infections
    description: One row per adult stay and calendar day with a blood culture that has qualifying antimicrobial days.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: culture_date
        data_type: date
        description: The local date of the blood culture, which is the middle of the window period.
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
