version: 2

models:
  - name: ward_features
    description: >-
      One row per scored hour, with the models' inputs. Each uses only what could be read by the end of that hour.
    config: {meta: {separable: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: "The stay.", constraints: [{type: not_null}]}
      - {name: hour, data_type: integer, description: "Full hours since admission.", constraints: [{type: not_null}]}
      - {name: site, data_type: varchar, description: "The hospital."}
      - {name: is_screen, data_type: boolean, description: "The hour brought a new value."}
      - {name: is_in_intensive_care, data_type: boolean, description: "The patient has moved to intensive care."}
      - {name: department_group, data_type: varchar, description: "internal, surgery, immunocompromised, excluded or other."}
      - {name: age_years, data_type: float, description: "Age at admission (years)."}
      - {name: is_male, data_type: float, description: "1 for male, 0 for female."}
      - {name: hours_since_surgery, data_type: float, description: "Since the end of the last operation (hours)."}
      - {name: hours_in_hospital_before, data_type: float, description: "Time in hospital before the stay (hours)."}
      - {name: hours_recorded, data_type: float, description: "Since the first scored hour, inclusive (hours)."}
      - {name: heart_rate, data_type: float, description: "Heart rate: the latest (/min)."}
      - {name: heart_rate_age_hours, data_type: float, description: "Heart rate: time since it was taken (hours)."}
      - {name: sbp, data_type: float, description: "Systolic arterial pressure: the latest (mmHg)."}
      - {name: sbp_age_hours, data_type: float, description: "Systolic arterial pressure: time since it was taken (hours)."}
      - {name: dbp, data_type: float, description: "Diastolic arterial pressure: the latest (mmHg)."}
      - {name: dbp_age_hours, data_type: float, description: "Diastolic arterial pressure: time since it was taken (hours)."}
      - {name: map, data_type: float, description: "Mean arterial pressure: the latest (mmHg)."}
      - {name: map_age_hours, data_type: float, description: "Mean arterial pressure: time since it was taken (hours)."}
      - {name: respiratory_rate, data_type: float, description: "Respiratory rate: the latest (/min)."}
      - {name: respiratory_rate_age_hours, data_type: float, description: "Respiratory rate: time since it was taken (hours)."}
      - {name: temperature, data_type: float, description: "Body temperature: the latest (°C)."}
      - {name: temperature_age_hours, data_type: float, description: "Body temperature: time since it was taken (hours)."}
      - {name: spo2, data_type: float, description: "Oxygen saturation: the latest (%)."}
      - {name: spo2_age_hours, data_type: float, description: "Oxygen saturation: time since it was taken (hours)."}
      - {name: fio2, data_type: float, description: "Inspired oxygen: the latest (fraction)."}
      - {name: fio2_age_hours, data_type: float, description: "Inspired oxygen: time since it was taken (hours)."}
      - {name: oxygen_flow, data_type: float, description: "Supplemental oxygen flow: the latest (L/min)."}
      - {name: oxygen_flow_age_hours, data_type: float, description: "Supplemental oxygen flow: time since it was taken (hours)."}
      - {name: etco2, data_type: float, description: "End-tidal carbon dioxide: the latest (mmHg)."}
      - {name: etco2_age_hours, data_type: float, description: "End-tidal carbon dioxide: time since it was taken (hours)."}
      - {name: gcs, data_type: float, description: "Glasgow Coma Scale: the latest (points)."}
      - {name: gcs_age_hours, data_type: float, description: "Glasgow Coma Scale: time since it was taken (hours)."}
      - {name: alert, data_type: float, description: "Alertness: the latest (1 or 0)."}
      - {name: alert_age_hours, data_type: float, description: "Alertness: time since it was taken (hours)."}
      - {name: ph, data_type: float, description: "Blood pH: the latest (pH)."}
      - {name: ph_age_hours, data_type: float, description: "Blood pH: time since it was taken (hours)."}
      - {name: paco2, data_type: float, description: "Arterial carbon dioxide pressure: the latest (mmHg)."}
      - {name: paco2_age_hours, data_type: float, description: "Arterial carbon dioxide pressure: time since it was taken (hours)."}
      - {name: sao2, data_type: float, description: "Arterial oxygen saturation: the latest (%)."}
      - {name: sao2_age_hours, data_type: float, description: "Arterial oxygen saturation: time since it was taken (hours)."}
      - {name: base_excess, data_type: float, description: "Base excess: the latest (mmol/L)."}
      - {name: base_excess_age_hours, data_type: float, description: "Base excess: time since it was taken (hours)."}
      - {name: bicarbonate, data_type: float, description: "Bicarbonate: the latest (mmol/L)."}
      - {name: bicarbonate_age_hours, data_type: float, description: "Bicarbonate: time since it was taken (hours)."}
      - {name: lactate, data_type: float, description: "Lactate: the latest (mmol/L)."}
      - {name: lactate_age_hours, data_type: float, description: "Lactate: time since it was taken (hours)."}
      - {name: glucose, data_type: float, description: "Glucose: the latest (mg/dL)."}
      - {name: glucose_age_hours, data_type: float, description: "Glucose: time since it was taken (hours)."}
      - {name: creatinine, data_type: float, description: "Creatinine: the latest (mg/dL)."}
      - {name: creatinine_age_hours, data_type: float, description: "Creatinine: time since it was taken (hours)."}
      - {name: urea_nitrogen, data_type: float, description: "Blood urea nitrogen: the latest (mg/dL)."}
      - {name: urea_nitrogen_age_hours, data_type: float, description: "Blood urea nitrogen: time since it was taken (hours)."}
      - {name: bilirubin, data_type: float, description: "Total bilirubin: the latest (mg/dL)."}
      - {name: bilirubin_age_hours, data_type: float, description: "Total bilirubin: time since it was taken (hours)."}
      - {name: ast, data_type: float, description: "Aspartate aminotransferase: the latest (U/L)."}
      - {name: ast_age_hours, data_type: float, description: "Aspartate aminotransferase: time since it was taken (hours)."}
      - {name: alkaline_phosphatase, data_type: float, description: "Alkaline phosphatase: the latest (U/L)."}
      - {name: alkaline_phosphatase_age_hours, data_type: float, description: "Alkaline phosphatase: time since it was taken (hours)."}
      - {name: albumin, data_type: float, description: "Albumin: the latest (g/L)."}
      - {name: albumin_age_hours, data_type: float, description: "Albumin: time since it was taken (hours)."}
      - {name: crp, data_type: float, description: "C-reactive protein: the latest (mg/L)."}
      - {name: crp_age_hours, data_type: float, description: "C-reactive protein: time since it was taken (hours)."}
      - {name: calcium, data_type: float, description: "Total calcium: the latest (mg/dL)."}
      - {name: calcium_age_hours, data_type: float, description: "Total calcium: time since it was taken (hours)."}
      - {name: ionised_calcium, data_type: float, description: "Ionised calcium: the latest (mmol/L)."}
      - {name: ionised_calcium_age_hours, data_type: float, description: "Ionised calcium: time since it was taken (hours)."}
      - {name: chloride, data_type: float, description: "Chloride: the latest (mmol/L)."}
      - {name: chloride_age_hours, data_type: float, description: "Chloride: time since it was taken (hours)."}
      - {name: magnesium, data_type: float, description: "Magnesium: the latest (mg/dL)."}
      - {name: magnesium_age_hours, data_type: float, description: "Magnesium: time since it was taken (hours)."}
      - {name: phosphate, data_type: float, description: "Phosphate: the latest (mg/dL)."}
      - {name: phosphate_age_hours, data_type: float, description: "Phosphate: time since it was taken (hours)."}
      - {name: potassium, data_type: float, description: "Potassium: the latest (mmol/L)."}
      - {name: potassium_age_hours, data_type: float, description: "Potassium: time since it was taken (hours)."}
      - {name: troponin_i, data_type: float, description: "Troponin I: the latest (ng/mL)."}
      - {name: troponin_i_age_hours, data_type: float, description: "Troponin I: time since it was taken (hours)."}
      - {name: hematocrit, data_type: float, description: "Haematocrit: the latest (%)."}
      - {name: hematocrit_age_hours, data_type: float, description: "Haematocrit: time since it was taken (hours)."}
      - {name: hemoglobin, data_type: float, description: "Haemoglobin: the latest (g/dL)."}
      - {name: hemoglobin_age_hours, data_type: float, description: "Haemoglobin: time since it was taken (hours)."}
      - {name: wbc, data_type: float, description: "White cells: the latest (10^9/L)."}
      - {name: wbc_age_hours, data_type: float, description: "White cells: time since it was taken (hours)."}
      - {name: neutrophil_fraction, data_type: float, description: "Neutrophil fraction: the latest (fraction)."}
      - {name: neutrophil_fraction_age_hours, data_type: float, description: "Neutrophil fraction: time since it was taken (hours)."}
      - {name: platelets, data_type: float, description: "Platelets: the latest (10^9/L)."}
      - {name: platelets_age_hours, data_type: float, description: "Platelets: time since it was taken (hours)."}
      - {name: ptt, data_type: float, description: "Partial thromboplastin time: the latest (s)."}
      - {name: ptt_age_hours, data_type: float, description: "Partial thromboplastin time: time since it was taken (hours)."}
      - {name: fibrinogen, data_type: float, description: "Fibrinogen: the latest (mg/dL)."}
      - {name: fibrinogen_age_hours, data_type: float, description: "Fibrinogen: time since it was taken (hours)."}
      - {name: heart_rate_mean_6h, data_type: float, description: "Heart rate: mean in 6 hours (/min)."}
      - {name: heart_rate_min_6h, data_type: float, description: "Heart rate: lowest in 6 hours (/min)."}
      - {name: heart_rate_max_6h, data_type: float, description: "Heart rate: highest in 6 hours (/min)."}
      - {name: heart_rate_mean_24h, data_type: float, description: "Heart rate: mean in 24 hours (/min)."}
      - {name: heart_rate_min_24h, data_type: float, description: "Heart rate: lowest in 24 hours (/min)."}
      - {name: heart_rate_max_24h, data_type: float, description: "Heart rate: highest in 24 hours (/min)."}
      - {name: sbp_mean_6h, data_type: float, description: "Systolic arterial pressure: mean in 6 hours (mmHg)."}
      - {name: sbp_min_6h, data_type: float, description: "Systolic arterial pressure: lowest in 6 hours (mmHg)."}
      - {name: sbp_max_6h, data_type: float, description: "Systolic arterial pressure: highest in 6 hours (mmHg)."}
      - {name: sbp_mean_24h, data_type: float, description: "Systolic arterial pressure: mean in 24 hours (mmHg)."}
      - {name: sbp_min_24h, data_type: float, description: "Systolic arterial pressure: lowest in 24 hours (mmHg)."}
      - {name: sbp_max_24h, data_type: float, description: "Systolic arterial pressure: highest in 24 hours (mmHg)."}
      - {name: dbp_mean_24h, data_type: float, description: "Diastolic arterial pressure: mean in 24 hours (mmHg)."}
      - {name: dbp_min_24h, data_type: float, description: "Diastolic arterial pressure: lowest in 24 hours (mmHg)."}
      - {name: dbp_max_24h, data_type: float, description: "Diastolic arterial pressure: highest in 24 hours (mmHg)."}
      - {name: map_mean_6h, data_type: float, description: "Mean arterial pressure: mean in 6 hours (mmHg)."}
      - {name: map_min_6h, data_type: float, description: "Mean arterial pressure: lowest in 6 hours (mmHg)."}
      - {name: map_max_6h, data_type: float, description: "Mean arterial pressure: highest in 6 hours (mmHg)."}
      - {name: map_mean_24h, data_type: float, description: "Mean arterial pressure: mean in 24 hours (mmHg)."}
      - {name: map_min_24h, data_type: float, description: "Mean arterial pressure: lowest in 24 hours (mmHg)."}
      - {name: map_max_24h, data_type: float, description: "Mean arterial pressure: highest in 24 hours (mmHg)."}
      - {name: respiratory_rate_mean_6h, data_type: float, description: "Respiratory rate: mean in 6 hours (/min)."}
      - {name: respiratory_rate_min_6h, data_type: float, description: "Respiratory rate: lowest in 6 hours (/min)."}
      - {name: respiratory_rate_max_6h, data_type: float, description: "Respiratory rate: highest in 6 hours (/min)."}
      - {name: respiratory_rate_mean_24h, data_type: float, description: "Respiratory rate: mean in 24 hours (/min)."}
      - {name: respiratory_rate_min_24h, data_type: float, description: "Respiratory rate: lowest in 24 hours (/min)."}
      - {name: respiratory_rate_max_24h, data_type: float, description: "Respiratory rate: highest in 24 hours (/min)."}
      - {name: temperature_mean_6h, data_type: float, description: "Body temperature: mean in 6 hours (°C)."}
      - {name: temperature_min_6h, data_type: float, description: "Body temperature: lowest in 6 hours (°C)."}
      - {name: temperature_max_6h, data_type: float, description: "Body temperature: highest in 6 hours (°C)."}
      - {name: temperature_mean_24h, data_type: float, description: "Body temperature: mean in 24 hours (°C)."}
      - {name: temperature_min_24h, data_type: float, description: "Body temperature: lowest in 24 hours (°C)."}
      - {name: temperature_max_24h, data_type: float, description: "Body temperature: highest in 24 hours (°C)."}
      - {name: spo2_mean_24h, data_type: float, description: "Oxygen saturation: mean in 24 hours (%)."}
      - {name: spo2_min_24h, data_type: float, description: "Oxygen saturation: lowest in 24 hours (%)."}
      - {name: spo2_max_24h, data_type: float, description: "Oxygen saturation: highest in 24 hours (%)."}
      - {name: heart_rate_sd_24h, data_type: float, description: "Heart rate: standard deviation in 24 hours (/min)."}
      - {name: sbp_sd_24h, data_type: float, description: "Systolic arterial pressure: standard deviation in 24 hours (mmHg)."}
      - {name: map_sd_24h, data_type: float, description: "Mean arterial pressure: standard deviation in 24 hours (mmHg)."}
      - {name: respiratory_rate_sd_24h, data_type: float, description: "Respiratory rate: standard deviation in 24 hours (/min)."}
      - {name: temperature_sd_24h, data_type: float, description: "Body temperature: standard deviation in 24 hours (°C)."}
      - {name: fio2_change_48h, data_type: float, description: "Inspired oxygen: latest less first in 48 hours (fraction)."}
      - {name: lactate_change_48h, data_type: float, description: "Lactate: latest less first in 48 hours (mmol/L)."}
      - {name: creatinine_change_48h, data_type: float, description: "Creatinine: latest less first in 48 hours (mg/dL)."}
      - {name: urea_nitrogen_change_48h, data_type: float, description: "Blood urea nitrogen: latest less first in 48 hours (mg/dL)."}
      - {name: wbc_change_48h, data_type: float, description: "White cells: latest less first in 48 hours (10^9/L)."}
      - {name: platelets_change_48h, data_type: float, description: "Platelets: latest less first in 48 hours (10^9/L)."}
      - {name: calcium_change_48h, data_type: float, description: "Total calcium: latest less first in 48 hours (mg/dL)."}
      - {name: phosphate_change_48h, data_type: float, description: "Phosphate: latest less first in 48 hours (mg/dL)."}
      - {name: crp_change_48h, data_type: float, description: "C-reactive protein: latest less first in 48 hours (mg/L)."}
      - {name: fio2_max_48h, data_type: float, description: "Inspired oxygen: highest in 48 hours (fraction)."}
      - {name: lactate_max_48h, data_type: float, description: "Lactate: highest in 48 hours (mmol/L)."}
      - {name: creatinine_max_48h, data_type: float, description: "Creatinine: highest in 48 hours (mg/dL)."}
      - {name: wbc_max_48h, data_type: float, description: "White cells: highest in 48 hours (10^9/L)."}
      - {name: glucose_max_48h, data_type: float, description: "Glucose: highest in 48 hours (mg/dL)."}
      - {name: temperature_count, data_type: float, description: "Body temperature: hours with a value since admission."}
      - {name: fio2_count, data_type: float, description: "Inspired oxygen: hours with a value since admission."}
      - {name: lactate_count, data_type: float, description: "Lactate: hours with a value since admission."}
      - {name: wbc_count, data_type: float, description: "White cells: hours with a value since admission."}
      - {name: glucose_count, data_type: float, description: "Glucose: hours with a value since admission."}
      - {name: potassium_count, data_type: float, description: "Potassium: hours with a value since admission."}
      - {name: news2, data_type: float, description: "NEWS2 (points)."}
      - {name: news2_mean_6h, data_type: float, description: "NEWS2: mean in 6 hours (points)."}
      - {name: news2_max_24h, data_type: float, description: "NEWS2: highest in 24 hours (points)."}
      - {name: fio2_rate_6h, data_type: float, description: "Inspired oxygen: values in the last 6 hours (per hour)."}
      - {name: tests_rate_6h, data_type: float, description: "Tests: values in the last 6 hours (per hour)."}
      - {name: signs_rate_6h, data_type: float, description: "Vital signs: values in the last 6 hours (per hour)."}
      - {name: tests_rate_24h, data_type: float, description: "Tests: values in the last 24 hours (per hour)."}
      - {name: signs_rate_24h, data_type: float, description: "Vital signs: values in the last 24 hours (per hour)."}
      - {name: temperature_rate_24h, data_type: float, description: "Body temperature: values in the last 24 hours (per hour)."}
      - {name: fio2_rate_24h, data_type: float, description: "Inspired oxygen: values in the last 24 hours (per hour)."}
      - {name: lactate_rate_24h, data_type: float, description: "Lactate: values in the last 24 hours (per hour)."}
      - {name: wbc_rate_24h, data_type: float, description: "White cells: values in the last 24 hours (per hour)."}
      - {name: glucose_rate_24h, data_type: float, description: "Glucose: values in the last 24 hours (per hour)."}
      - {name: potassium_rate_24h, data_type: float, description: "Potassium: values in the last 24 hours (per hour)."}
      - {name: heart_rate_trend, data_type: float, description: "Heart rate: latest less the 24-hour mean (/min)."}
      - {name: sbp_trend, data_type: float, description: "Systolic arterial pressure: latest less the 24-hour mean (mmHg)."}
      - {name: map_trend, data_type: float, description: "Mean arterial pressure: latest less the 24-hour mean (mmHg)."}
      - {name: respiratory_rate_trend, data_type: float, description: "Respiratory rate: latest less the 24-hour mean (/min)."}
      - {name: temperature_trend, data_type: float, description: "Body temperature: latest less the 24-hour mean (°C)."}
      - {name: kinds_of_test, data_type: float, description: "How many different tests have a result."}
      - {name: hours_in_hospital, data_type: float, description: "Since hospital admission (hours)."}
      - {name: shock_index, data_type: float, description: "Heart rate over systolic pressure."}
      - {name: urea_creatinine_ratio, data_type: float, description: "Urea nitrogen over creatinine."}
      - {name: spo2_fio2_ratio, data_type: float, description: "Oxygen saturation over inspired fraction."}
      - {name: sirs_criteria, data_type: float, description: "How many of the four SIRS criteria are met."}

unit_tests:
  - name: features_carry_forward_and_windows_go_by_the_hour
    model: ward_features
    given:
      - input: ref('hourly_values')
        format: csv
        rows: |
          stay_id,hour,heart_rate,heart_rate_taken_hours,lactate,lactate_taken_hours
          s,1,80,1,,
          s,6,100,5.5,2,4
          s,7,120,7,,
          s,30,,,5,30
          t,1,,,,
      - {input: ref('ward_retractions'), rows: []}
      - input: ref('ward_context')
        format: csv
        rows: |
          stay_id,hour
          s,1
          s,6
          s,7
          s,30
          t,1
    expect:
      format: csv
      rows: |
        stay_id,hour,heart_rate,heart_rate_age_hours,heart_rate_mean_6h,heart_rate_min_24h,lactate,lactate_change_48h,lactate_count
        s,1,80,0,80,80,,,0
        s,6,100,0.5,90,80,2,0,1
        s,7,120,0,110,80,2,0,1
        s,30,120,23,,120,5,3,2
        t,1,,,,,,,0
