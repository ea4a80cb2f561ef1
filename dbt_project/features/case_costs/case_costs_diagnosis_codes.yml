version: 2

models:
  - name: case_costs_diagnosis_codes
    description: One row per diagnosis code in use, with its chapter and its lists.
    columns:
      - name: code
        data_type: varchar
        description: In upper case, without dots or marks.
        constraints: [{type: not_null}]
      - name: uses
        data_type: bigint
        description: How often the code occurs.
      - name: chapter
        data_type: varchar
        description: The code's chapter; null if it has none.
      - name: is_well_formed
        data_type: boolean
        description: Has the shape of a code of the declared system.
      - name: is_explicit
        data_type: boolean
        description: Names sepsis.
      - name: is_infection
        data_type: boolean
        description: In the infection list.
      - name: is_organ_dysfunction
        data_type: boolean
        description: In the organ dysfunction list.
