version: 2

sources:
  - name: settings
    tables:
      - name: sepsis_codes
        description: The code prefixes of the explicit, infection and organ_dysfunction lists.
        columns:
          - {name: coding_system, data_type: varchar}
          - {name: list_name, data_type: varchar}
          - {name: prefix, data_type: varchar}
      - name: diagnosis_chapters
        description: The range of codes in each chapter of diagnoses.
        columns:
          - {name: coding_system, data_type: varchar}
          - {name: chapter, data_type: varchar}
          - {name: first_code, data_type: varchar}
          - {name: last_code, data_type: varchar}
      - name: procedure_chapters
        description: The range of codes in each chapter of procedures.
        columns:
          - {name: coding_system, data_type: varchar}
          - {name: chapter, data_type: varchar}
          - {name: first_code, data_type: varchar}
          - {name: last_code, data_type: varchar}
      - name: case_cohort_rules
        description: One row, saying who is in the cohort.
        columns:
          - {name: minimum_age, data_type: integer}
          - {name: acute_only, data_type: boolean}
      - name: case_label_rules
        description: One row, saying how the implicit label is read.
        columns:
          - {name: implicit_needs_two_codes, data_type: boolean}
