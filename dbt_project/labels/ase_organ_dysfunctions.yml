version: 2

models:
  - name: ase_organ_dysfunctions
    description: One row per presumed infection and eSOFA criterion that is met in its window period.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: culture_at
        data_type: timestamp
        description: The first blood culture of that calendar day (UTC).
      - name: is_community_onset
        data_type: boolean
        description: Onset is on hospital day 1 or 2, or earlier.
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
