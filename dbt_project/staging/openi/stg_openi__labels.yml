version: 2

models:
  - name: stg_openi__labels
    description: One row per report that has MeSH codes.
    columns:
      - {name: note_id, data_type: varchar, description: "The file's name, without its ending."}
      - name: patient_id
        data_type: varchar
        description: "The same, since the collection names no patients."
      - name: is_bilateral
        data_type: boolean
        description: "Coded as pulmonary edema, or as an opacity on both sides."

unit_tests:
  - name: edema_or_an_opacity_on_both_sides_is_bilateral
    model: stg_openi__labels
    given:
      - input: source('openi', 'reports')
        format: sql
        rows: |
          select * from (values
              ('edema', ['Pulmonary Edema/mild']),
              ('both', ['Airspace Disease/lung/ bilateral ']),
              ('each', ['Opacity/lung/left', 'Pneumonia/right']),
              ('mixed', ['Opacity/lung/left', 'Pleural Effusion/right', 'Nodule/bilateral']),
              ('unindexed', ['No Indexing']),
              ('uncoded', [])
          ) as reports (patient_id, major_codes)
    expect:
      rows:
        - {note_id: edema, is_bilateral: true}
        - {note_id: both, is_bilateral: true}
        - {note_id: each, is_bilateral: true}
        - {note_id: mixed, is_bilateral: false}
