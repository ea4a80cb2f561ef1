version: 2

models:
  - name: linked_stays
    description: One row per ordered pair of stays in one episode of care, including each stay with itself.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: linked_stay_id, data_type: varchar, description: A stay of the same episode.}
