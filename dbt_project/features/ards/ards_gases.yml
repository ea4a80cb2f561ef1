version: 2

models:
  - name: ards_gases
    description: One row per arterial blood gas, with the PEEP at that time.
    columns:
      - {name: encounter_id, data_type: varchar, description: "The hospital admission."}
      - {name: patient_id, data_type: varchar, description: "The person."}
      - {name: taken_at, data_type: timestamp, description: "When it was drawn (UTC)."}
      - name: pf_ratio
        data_type: double
        description: "PaO2 over FiO2 (mmHg); null with no FiO2 in the previous 4 hours."
      - {name: peep_cmh2o, data_type: double, description: "The latest PEEP of the previous 4 hours (cmH2O)."}
      - {name: is_ventilated, data_type: boolean, description: "Drawn during invasive ventilation."}
      - {name: is_hypoxaemic, data_type: boolean, description: "Ventilated, with a P/F ratio of 300 or less."}
      - {name: is_qualifying, data_type: boolean, description: "Hypoxaemic at a PEEP of 5 or more."}

unit_tests:
  - name: each_gas_needs_ventilation_a_low_ratio_and_recent_peep
    model: ards_gases
    given:
      - input: ref('stays')
        rows: [{stay_id: s, encounter_id: e, patient_id: p}]
      - input: ref('measurements')
        format: csv
        rows: |
          stay_id,taken_at,concept,value
          s,2150-01-01 01:00:00,peep,5
          s,2150-01-01 06:00:00,peep,4.9
          s,2150-01-01 07:00:00,peep,6
      - input: ref('pf_ratios')
        format: csv
        rows: |
          stay_id,taken_at,pf_ratio,is_ventilated,is_fio2_assumed
          s,2150-01-01 00:59:00,100,true,false
          s,2150-01-01 01:00:00,300,true,false
          s,2150-01-01 02:00:00,300.1,true,false
          s,2150-01-01 05:00:00,299,true,false
          s,2150-01-01 05:01:00,100,true,false
          s,2150-01-01 06:30:00,100,true,false
          s,2150-01-01 07:30:00,100,true,false
          s,2150-01-01 08:00:00,100,false,false
          s,2150-01-01 09:00:00,280,true,true
    expect:
      format: csv
      rows: |
        taken_at,peep_cmh2o,is_qualifying
        2150-01-01 00:59:00,,false
        2150-01-01 01:00:00,5,true
        2150-01-01 02:00:00,5,false
        2150-01-01 05:00:00,5,true
        2150-01-01 05:01:00,,false
        2150-01-01 06:30:00,4.9,false
        2150-01-01 07:30:00,6,true
        2150-01-01 08:00:00,6,false
        2150-01-01 09:00:00,6,false
