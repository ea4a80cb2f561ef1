version: 2

models:
  - name: stg_hirid__drugs
    description: >-
      One row per dose or infusion of an antibiotic, and per interval of a vasopressor infusion.
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
        constraints: [{type: not_null}]
      - name: drug
        data_type: varchar
        description: The product's name.
      - name: drug_class
        data_type: varchar
        description: antimicrobial or vasopressor.
        constraints: [{type: not_null}]
      - name: agent
        data_type: varchar
        description: "For vasopressors: norepinephrine, epinephrine or dobutamine."
      - name: is_systemic
        data_type: boolean
        description: False for antibiotics that are not absorbed.
      - name: is_order
        data_type: boolean
        description: An antibiotic infusion of eight hours or more, which counts as repeated doses.
      - name: started_at
        data_type: timestamp
        description: When it was given or started.
        constraints: [{type: not_null}]
      - name: ended_at
        data_type: timestamp
        description: The end of an infusion or interval.
      - name: rate_mcg_min
        data_type: double
        description: The interval's dose over its length (µg/min).
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: The row's number in that file; for a summary, that of its first row.
