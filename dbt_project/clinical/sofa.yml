version: 2

models:
  - name: sofa
    description: "One row per stay and full hour, with each organ's worst score in the 24 hours up to it."
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: hour
        data_type: integer
        description: >-
          Full hours since admission; hour 1 ends 60 minutes after it. Negative for earlier values.
      - name: scored_at
        data_type: timestamp
        description: The end of the hour (UTC).
      - name: lung
        data_type: tinyint
        description: From the P/F ratio and ventilation (points); null if unmeasured.
      - name: coagulation
        data_type: tinyint
        description: From platelets (points); null if unmeasured.
      - name: liver
        data_type: tinyint
        description: From bilirubin (points); null if unmeasured.
      - name: circulation
        data_type: tinyint
        description: From mean pressure and vasopressors (points); null if unmeasured.
      - name: brain
        data_type: tinyint
        description: From the Glasgow Coma Scale (points); null if unmeasured.
      - name: kidney
        data_type: tinyint
        description: From creatinine and urine (points); null if unmeasured.
      - name: sofa
        data_type: tinyint
        description: The sum of the six organs (points).
      - name: is_lung_estimated
        data_type: boolean
        description: "The lung's score comes from a gas with an estimated FiO2."
      - name: is_brain_estimated
        data_type: boolean
        description: "The brain's score comes from a coma score estimated without speech."
      - name: ward_lung
        data_type: tinyint
        description: From the P/F ratio, or else saturation (points); null if unmeasured.
      - name: ward_circulation
        data_type: tinyint
        description: From mean pressure alone (points); null if unmeasured.
      - name: ward_brain
        data_type: tinyint
        description: From the Glasgow Coma Scale, or else alertness (points); null if unmeasured.
      - name: ward_kidney
        data_type: tinyint
        description: From creatinine alone (points); null if unmeasured.
      - name: ward_sofa
        data_type: tinyint
        description: The four ward organs plus coagulation and liver (points).
