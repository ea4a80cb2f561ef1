version: 2

models:
  - name: hourly_values
    description: >-
      One row per stay and hour that has a new value; for an hourly chart, per hour. It contains the last value
      of each concept that became available in that hour. Mean pressure, where absent, is (systolic + 2 × diastolic) / 3.
      A time taken of minus infinity marks a retraction that leaves the concept without a value.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: "The stay.", constraints: [{type: not_null}]}
      - {name: hour, data_type: integer, description: "Full hours since admission.", constraints: [{type: not_null}]}
      - {name: new_values, data_type: integer, description: "How many values the hour brought."}
      - {name: heart_rate, data_type: float, description: "Heart rate, if new this hour (/min)."}
      - {name: heart_rate_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: sbp, data_type: float, description: "Systolic arterial pressure, if new this hour (mmHg)."}
      - {name: sbp_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: dbp, data_type: float, description: "Diastolic arterial pressure, if new this hour (mmHg)."}
      - {name: dbp_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: respiratory_rate, data_type: float, description: "Respiratory rate, if new this hour (/min)."}
      - {name: respiratory_rate_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: temperature, data_type: float, description: "Body temperature, if new this hour (°C)."}
      - {name: temperature_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: spo2, data_type: float, description: "Oxygen saturation, if new this hour (%)."}
      - {name: spo2_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: fio2, data_type: float, description: "Inspired oxygen, if new this hour (fraction)."}
      - {name: fio2_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: oxygen_flow, data_type: float, description: "Supplemental oxygen flow, if new this hour (L/min)."}
      - {name: oxygen_flow_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: etco2, data_type: float, description: "End-tidal carbon dioxide, if new this hour (mmHg)."}
      - {name: etco2_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: gcs, data_type: float, description: "Glasgow Coma Scale, if new this hour (points)."}
      - {name: gcs_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: alert, data_type: float, description: "Alertness, if new this hour (1 or 0)."}
      - {name: alert_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: ph, data_type: float, description: "Blood pH, if new this hour (pH)."}
      - {name: ph_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: paco2, data_type: float, description: "Arterial carbon dioxide pressure, if new this hour (mmHg)."}
      - {name: paco2_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: sao2, data_type: float, description: "Arterial oxygen saturation, if new this hour (%)."}
      - {name: sao2_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: base_excess, data_type: float, description: "Base excess, if new this hour (mmol/L)."}
      - {name: base_excess_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: bicarbonate, data_type: float, description: "Bicarbonate, if new this hour (mmol/L)."}
      - {name: bicarbonate_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: lactate, data_type: float, description: "Lactate, if new this hour (mmol/L)."}
      - {name: lactate_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: glucose, data_type: float, description: "Glucose, if new this hour (mg/dL)."}
      - {name: glucose_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: creatinine, data_type: float, description: "Creatinine, if new this hour (mg/dL)."}
      - {name: creatinine_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: urea_nitrogen, data_type: float, description: "Blood urea nitrogen, if new this hour (mg/dL)."}
      - {name: urea_nitrogen_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: bilirubin, data_type: float, description: "Total bilirubin, if new this hour (mg/dL)."}
      - {name: bilirubin_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: ast, data_type: float, description: "Aspartate aminotransferase, if new this hour (U/L)."}
      - {name: ast_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: alkaline_phosphatase, data_type: float, description: "Alkaline phosphatase, if new this hour (U/L)."}
      - {name: alkaline_phosphatase_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: albumin, data_type: float, description: "Albumin, if new this hour (g/L)."}
      - {name: albumin_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: crp, data_type: float, description: "C-reactive protein, if new this hour (mg/L)."}
      - {name: crp_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: calcium, data_type: float, description: "Total calcium, if new this hour (mg/dL)."}
      - {name: calcium_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: ionised_calcium, data_type: float, description: "Ionised calcium, if new this hour (mmol/L)."}
      - {name: ionised_calcium_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: chloride, data_type: float, description: "Chloride, if new this hour (mmol/L)."}
      - {name: chloride_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: magnesium, data_type: float, description: "Magnesium, if new this hour (mg/dL)."}
      - {name: magnesium_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: phosphate, data_type: float, description: "Phosphate, if new this hour (mg/dL)."}
      - {name: phosphate_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: potassium, data_type: float, description: "Potassium, if new this hour (mmol/L)."}
      - {name: potassium_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: troponin_i, data_type: float, description: "Troponin I, if new this hour (ng/mL)."}
      - {name: troponin_i_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: hematocrit, data_type: float, description: "Haematocrit, if new this hour (%)."}
      - {name: hematocrit_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: hemoglobin, data_type: float, description: "Haemoglobin, if new this hour (g/dL)."}
      - {name: hemoglobin_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: wbc, data_type: float, description: "White cells, if new this hour (10^9/L)."}
      - {name: wbc_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: neutrophil_fraction, data_type: float, description: "Neutrophil fraction, if new this hour (fraction)."}
      - {name: neutrophil_fraction_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: platelets, data_type: float, description: "Platelets, if new this hour (10^9/L)."}
      - {name: platelets_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: ptt, data_type: float, description: "Partial thromboplastin time, if new this hour (s)."}
      - {name: ptt_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: fibrinogen, data_type: float, description: "Fibrinogen, if new this hour (mg/dL)."}
      - {name: fibrinogen_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: supplemental_oxygen, data_type: float, description: "On an oxygen device, if charted this hour (1 or 0)."}
      - {name: supplemental_oxygen_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: spo2_scale_2, data_type: float, description: "Prescription of oxygen scale 2, if new this hour (1 or 0)."}
      - {name: spo2_scale_2_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}
      - {name: map, data_type: float, description: "Mean arterial pressure, if new this hour (mmHg)."}
      - {name: map_taken_hours, data_type: float, description: "When it was taken (hours since admission)."}

unit_tests:
  - name: a_value_at_minute_45_waits_for_the_end_of_the_hour
    model: hourly_values
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at,first_recorded_at,ended_at
          s,2024-01-01 10:00,,2024-01-01 14:00
      - input: ref('coma_scores')
        rows: []
      - {input: ref('retracted_measurements'), rows: []}
      - input: ref('measurements')
        format: csv
        rows: |
          stay_id,concept,value,taken_at,available_at
          s,sbp,120,2024-01-01 10:00,2024-01-01 10:00
          s,heart_rate,80,2024-01-01 10:45,2024-01-01 10:45
    expect:
      format: csv
      rows: |
        hour,sbp,heart_rate
        0,120,
        1,,80

  - name: a_result_counts_from_when_it_was_stored
    model: hourly_values
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at,first_recorded_at,ended_at
          s,2024-01-01 10:00,,2024-01-01 14:00
      - input: ref('coma_scores')
        rows: []
      - {input: ref('retracted_measurements'), rows: []}
      - input: ref('measurements')
        format: csv
        rows: |
          stay_id,concept,value,taken_at,available_at
          s,heart_rate,80,2024-01-01 11:00,2024-01-01 11:00
          s,lactate,4,2024-01-01 10:00,2024-01-01 11:30
    expect:
      format: csv
      rows: |
        hour,lactate,lactate_taken_hours
        1,,
        2,4,0

  - name: hours_run_from_admission_and_not_by_the_clock
    model: hourly_values
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at,first_recorded_at,ended_at
          s,2024-01-01 10:59,,2024-01-01 14:00
      - input: ref('coma_scores')
        rows: []
      - {input: ref('retracted_measurements'), rows: []}
      - input: ref('measurements')
        format: csv
        rows: |
          stay_id,concept,value,taken_at,available_at
          s,heart_rate,80,2024-01-01 11:01,2024-01-01 11:01
          s,heart_rate,70,2024-01-01 11:59,2024-01-01 11:59
          s,heart_rate,90,2024-01-01 12:01,2024-01-01 12:01
    expect:
      format: csv
      rows: |
        hour,heart_rate
        1,70
        2,90

  - name: a_slow_result_does_not_replace_a_newer_one
    model: hourly_values
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at,first_recorded_at,ended_at
          s,2024-01-01 10:00,,2024-01-01 14:00
      - input: ref('coma_scores')
        rows: []
      - {input: ref('retracted_measurements'), rows: []}
      - input: ref('measurements')
        format: csv
        rows: |
          stay_id,concept,value,taken_at,available_at
          s,lactate,4,2024-01-01 10:00,2024-01-01 13:00
          s,lactate,2,2024-01-01 11:00,2024-01-01 11:10
    expect:
      format: csv
      rows: |
        hour,lactate
        2,2

  - name: values_before_admission_open_hour_0
    model: hourly_values
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at,first_recorded_at,ended_at
          s,2024-01-01 10:00,,2024-01-01 14:00
      - input: ref('coma_scores')
        rows: []
      - {input: ref('retracted_measurements'), rows: []}
      - input: ref('measurements')
        format: csv
        rows: |
          stay_id,concept,value,taken_at,available_at
          s,sbp,100,2024-01-01 07:00,2024-01-01 07:00
          s,sbp,90,2024-01-01 09:30,2024-01-01 09:30
    expect:
      format: csv
      rows: |
        hour,sbp,sbp_taken_hours
        0,90,-0.5

  - name: mean_pressure_is_derived_only_where_absent
    model: hourly_values
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at,first_recorded_at,ended_at
          s,2024-01-01 10:00,,2024-01-01 14:00
      - input: ref('coma_scores')
        rows: []
      - {input: ref('retracted_measurements'), rows: []}
      - input: ref('measurements')
        format: csv
        rows: |
          stay_id,concept,value,taken_at,available_at
          s,sbp,120,2024-01-01 11:00,2024-01-01 11:00
          s,dbp,60,2024-01-01 11:00,2024-01-01 11:00
          s,sbp,120,2024-01-01 12:00,2024-01-01 12:00
          s,dbp,60,2024-01-01 12:00,2024-01-01 12:00
          s,map,75,2024-01-01 12:00,2024-01-01 12:00
          s,sbp,120,2024-01-01 13:00,2024-01-01 13:00
    expect:
      format: csv
      rows: |
        hour,map,map_taken_hours
        1,80,1
        2,75,2
        3,,

  - name: an_hourly_chart_keeps_its_empty_hours
    model: hourly_values
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_id,admitted_at,first_recorded_at,ended_at
          s,2024-01-01 10:00,2024-01-01 12:00,2024-01-01 14:00
      - input: ref('coma_scores')
        rows: []
      - {input: ref('retracted_measurements'), rows: []}
      - input: ref('measurements')
        format: csv
        rows: |
          stay_id,concept,value,taken_at,available_at
          s,heart_rate,80,2024-01-01 13:00,2024-01-01 13:00
    expect:
      format: csv
      rows: |
        hour,new_values
        2,0
        3,1
        4,0
