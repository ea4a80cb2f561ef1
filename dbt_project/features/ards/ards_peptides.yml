version: 2

models:
  - name: ards_peptides
    description: One row per BNP or NT-proBNP result.
    columns:
      - {name: encounter_id, data_type: varchar, description: "The hospital admission."}
      - {name: patient_id, data_type: varchar, description: "The person."}
      - {name: taken_at, data_type: timestamp, description: "When it was drawn (UTC)."}
      - {name: peptide, data_type: varchar, description: "bnp or nt_probnp."}
      - {name: value_pg_ml, data_type: double, description: "The result (pg/mL)."}
