version: 2

models:
  - name: sofa_courses
    description: >-
      For each adult's stay with a suspicion: one row per hour at which SOFA can change or a window opens, and one
      for its chronic baseline.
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
      - name: carried_sofa
        data_type: tinyint
        description: "SOFA with each organ's last score carried forward (points)."
      - name: carried_ward_sofa
        data_type: tinyint
        description: The ward adaptation, carried forward likewise (points).
      - name: observed_sofa
        data_type: tinyint
        description: "As carried_sofa, with each organ's first score also standing before it (points)."
