version: 2

sources:
  - name: physionet2019
    tables:
      - name: hours
        description: One row per stay and hour. Columns are named as in the files, in lower case.
        columns:
          - {name: hr, data_type: double, description: Heart rate (/min).}
          - {name: o2sat, data_type: double, description: Oxygen saturation by pulse oximetry (%).}
          - {name: temp, data_type: double, description: Body temperature (°C).}
          - {name: sbp, data_type: double, description: Systolic arterial pressure (mmHg).}
          - {name: map, data_type: double, description: Mean arterial pressure (mmHg).}
          - {name: dbp, data_type: double, description: Diastolic arterial pressure (mmHg).}
          - {name: resp, data_type: double, description: Respiratory rate (/min).}
          - {name: etco2, data_type: double, description: End-tidal carbon dioxide (mmHg).}
          - {name: baseexcess, data_type: double, description: Base excess (mmol/L).}
          - {name: hco3, data_type: double, description: Bicarbonate (mmol/L).}
          - {name: fio2, data_type: double, description: Inspired oxygen (fraction).}
          - {name: ph, data_type: double, description: Blood pH.}
          - {name: paco2, data_type: double, description: Arterial carbon dioxide pressure (mmHg).}
          - {name: sao2, data_type: double, description: Arterial oxygen saturation (%).}
          - {name: ast, data_type: double, description: Aspartate aminotransferase (U/L).}
          - {name: bun, data_type: double, description: Blood urea nitrogen (mg/dL).}
          - {name: alkalinephos, data_type: double, description: Alkaline phosphatase (U/L).}
          - {name: calcium, data_type: double, description: "Total calcium (mg/dL), or under 3 ionised calcium (mmol/L)."}
          - {name: chloride, data_type: double, description: Chloride (mmol/L).}
          - {name: creatinine, data_type: double, description: Creatinine (mg/dL).}
          - {name: bilirubin_direct, data_type: double, description: Direct bilirubin (mg/dL).}
          - {name: glucose, data_type: double, description: Glucose (mg/dL).}
          - {name: lactate, data_type: double, description: Lactate (mmol/L).}
          - {name: magnesium, data_type: double, description: Magnesium (mg/dL).}
          - {name: phosphate, data_type: double, description: Phosphate (mg/dL).}
          - {name: potassium, data_type: double, description: Potassium (mmol/L).}
          - {name: bilirubin_total, data_type: double, description: Total bilirubin (mg/dL).}
          - {name: troponini, data_type: double, description: Troponin I (ng/mL).}
          - {name: hct, data_type: double, description: Haematocrit (%).}
          - {name: hgb, data_type: double, description: Haemoglobin (g/dL).}
          - {name: ptt, data_type: double, description: Partial thromboplastin time (s).}
          - {name: wbc, data_type: double, description: White cells (10^9/L).}
          - {name: fibrinogen, data_type: double, description: Fibrinogen (mg/dL).}
          - {name: platelets, data_type: double, description: Platelets (10^9/L).}
          - {name: age, data_type: double, description: Age (years).}
          - {name: gender, data_type: double, description: Female (0) or male (1).}
          - {name: unit1, data_type: double, description: In the medical unit (1) or not (0).}
          - {name: unit2, data_type: double, description: In the surgical unit (1) or not (0).}
          - {name: hospadmtime, data_type: double, description: "Admission to hospital, counted from admission to intensive care (hours)."}
          - {name: iculos, data_type: bigint, description: Hours since admission to intensive care.}
          - {name: sepsislabel, data_type: boolean, description: From six hours before onset; null if unlabelled.}
          - {name: source_file, data_type: varchar, description: The raw file that the row came from.}
          - {name: source_row, data_type: bigint, description: The row's number in that file.}
          - {name: stay_id, data_type: varchar, description: "The file's name, without its ending."}
          - {name: patient_id, data_type: varchar, description: "The same: each stay counts as a patient."}

seeds:
  - name: physionet2019_variables
    description: The concept in each measured column. All are in the dictionary's units.
    columns:
      - {name: header, description: The column's name in the files.}
      - {name: concept, description: Its concept in the dictionary.}
