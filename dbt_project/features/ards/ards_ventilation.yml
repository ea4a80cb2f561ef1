version: 2

models:
  - name: ards_ventilation
    description: One row per period of invasive ventilation.
    columns:
      - {name: encounter_id, data_type: varchar, description: "The hospital admission."}
      - {name: patient_id, data_type: varchar, description: "The person."}
      - {name: started_at, data_type: timestamp, description: "The start (UTC)."}
      - {name: ended_at, data_type: timestamp, description: "The end (UTC)."}
