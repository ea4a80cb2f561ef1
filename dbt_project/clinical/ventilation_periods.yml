version: 2

models:
  - name: ventilation_periods
    description: One row per unbroken period of invasive ventilation.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: started_at
        data_type: timestamp
        description: The start (UTC).
      - name: ended_at
        data_type: timestamp
        description: The end, included (UTC).
      - name: presumed_until
        data_type: timestamp
        description: "The last time at which the entries so far imply ventilation (UTC)."
