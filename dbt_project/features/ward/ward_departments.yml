version: 2

models:
  - name: ward_departments
    description: >-
      One row per department name, with its group.
    columns:
      - {name: department, data_type: varchar, description: "As the source names it.", constraints: [{type: not_null}, {type: unique}]}
      - {name: department_group, data_type: varchar, description: "internal, surgery, immunocompromised, excluded or other."}

unit_tests:
  - name: departments_match_the_start_of_a_word
    model: ward_departments
    given:
      - input: ref('stays')
        format: csv
        rows: |
          department
          Urology
          Neurology
          Transplant surgery
          ENT/Surgical
      - input: source('staged', 'locations')
        rows: []
      - input: source('settings', 'ward_department_words')
        format: csv
        rows: |
          department_group,priority,word
          immunocompromised,0,transplant
          surgery,1,surg
          internal,2,urolog
    expect:
      format: csv
      rows: |
        department,department_group
        Urology,internal
        Neurology,other
        Transplant surgery,immunocompromised
        ENT/Surgical,surgery
