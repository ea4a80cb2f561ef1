version: 2

sources:
  - name: eicu
    tables:
      - name: patient
        description: One row per unit stay.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: patient_id, data_type: varchar, description: "The person (uniquepid)."}
          - {name: encounter_id, data_type: varchar, description: "The hospital admission (patienthealthsystemstayid)."}
          - {name: hospitalid, data_type: varchar, description: "The hospital."}
          - {name: gender, data_type: varchar, description: "As written."}
          - {name: age, data_type: double, description: "Age (years); a lower bound if it is masked."}
          - {name: is_age_masked, data_type: boolean, description: "The age is written as > 89."}
          - {name: admissionheight, data_type: double, description: "Height (cm)."}
          - {name: admissionweight, data_type: double, description: "Weight (kg)."}
          - {name: hospitaladmittime24, data_type: varchar, description: "The time of day of hospital admission."}
          - {name: hospitaladmitoffset, data_type: bigint, description: "Minutes from unit admission to hospital admission."}
          - {name: hospitaldischargeoffset, data_type: bigint, description: "Minutes from unit admission to hospital discharge."}
          - {name: hospitaldischargelocation, data_type: varchar, description: "Where the patient went."}
          - {name: hospitaldischargestatus, data_type: varchar, description: "Alive or Expired."}
          - {name: unittype, data_type: varchar, description: "The kind of unit."}
          - {name: unitadmitsource, data_type: varchar, description: "Where the patient came from."}
          - {name: unitstaytype, data_type: varchar, description: "admit, readmit, transfer or stepdown/other."}
          - {name: unitdischargeoffset, data_type: bigint, description: "Minutes from unit admission to unit discharge."}
          - {name: unitdischargestatus, data_type: varchar, description: "Alive or Expired."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: vitalperiodic
        description: One row per five-minute median of the monitor's readings.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: heart_rate, data_type: double, description: "Heart rate (/min)."}
          - {name: sbp, data_type: double, description: "Systolic pressure (mmHg)."}
          - {name: dbp, data_type: double, description: "Diastolic pressure (mmHg)."}
          - {name: map, data_type: double, description: "Mean pressure (mmHg)."}
          - {name: spo2, data_type: double, description: "Oxygen saturation (%)."}
          - {name: respiratory_rate, data_type: double, description: "Respiratory rate (/min)."}
          - {name: temperature, data_type: double, description: "Probe temperature (°C)."}
          - {name: etco2, data_type: double, description: "End-tidal carbon dioxide (mmHg)."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: vitalaperiodic
        description: One row per reading of the cuff.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: sbp, data_type: double, description: "Systolic pressure (mmHg)."}
          - {name: dbp, data_type: double, description: "Diastolic pressure (mmHg)."}
          - {name: map, data_type: double, description: "Mean pressure (mmHg)."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: lab
        description: One row per version of a laboratory result.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: entry_offset_minutes, data_type: bigint, description: "Minutes from unit admission to its entry in the record."}
          - {name: variable, data_type: varchar, description: "The table and the row's label, separated by a bar."}
          - {name: value, data_type: varchar, description: "The value, as written."}
          - {name: unit, data_type: varchar, description: "The unit of eICU's system, to which the value was converted."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: nursecharting
        description: One row per value charted by a nurse.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: entry_offset_minutes, data_type: bigint, description: "Minutes from unit admission to its entry in the record."}
          - {name: variable, data_type: varchar, description: "The table and the row's label, separated by a bar."}
          - {name: value, data_type: varchar, description: "The value, as written."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: respiratorycharting
        description: One row per value charted by a respiratory therapist.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: entry_offset_minutes, data_type: bigint, description: "Minutes from unit admission to its entry in the record."}
          - {name: variable, data_type: varchar, description: "The table and the row's label, separated by a bar."}
          - {name: value, data_type: varchar, description: "The value, as written."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: intakeoutput
        description: One row per intake, output or weight.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: entry_offset_minutes, data_type: bigint, description: "Minutes from unit admission to its entry in the record."}
          - {name: variable, data_type: varchar, description: "The table and the row's label, separated by a bar."}
          - {name: value, data_type: varchar, description: "The value, as written."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: physicalexam
        description: One row per coma score in a physical examination.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: variable, data_type: varchar, description: "The table and the row's label, separated by a bar."}
          - {name: value, data_type: varchar, description: "The value, as written."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: medication
        description: One row per order.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: drugorderoffset, data_type: bigint, description: "Minutes from unit admission to the order."}
          - {name: drugstopoffset, data_type: bigint, description: "Minutes from unit admission to the stop; 0 if not recorded."}
          - {name: drug, data_type: varchar, description: "The name as written; for an order without one, recovered from its code."}
          - {name: drughiclseqno, data_type: bigint, description: "The HICL code of the ingredient."}
          - {name: gtc, data_type: bigint, description: "The drug's therapeutic class."}
          - {name: route, data_type: varchar, description: "The route, as written."}
          - {name: frequency, data_type: varchar, description: "The schedule, as written."}
          - {name: exclusion, data_type: varchar, description: "Why the row is no evidence of a dose, or null."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: treatment
        description: One row per entry in the list of active treatments.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the entry."}
          - {name: treatmentstring, data_type: varchar, description: "The treatment's path in eICU's hierarchy."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: infusiondrug
        description: One row per charted rate of an infusion.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: drug, data_type: varchar, description: "The name as written; for an order without one, recovered from its code."}
          - {name: drugrate, data_type: varchar, description: "The rate, as written."}
          - {name: rate_unit, data_type: varchar, description: "The unit at the end of the name."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: microlab
        description: One row per specimen, organism and antibiotic tested.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: culturesite, data_type: varchar, description: "The specimen."}
          - {name: organism, data_type: varchar, description: "What grew."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}

      - name: diagnosis
        description: One row per entry on the problem list.
        columns:
          - {name: stay_id, data_type: varchar, description: "The unit stay (patientunitstayid)."}
          - {name: row_id, data_type: bigint, description: "The row's key, by which a later delivery supersedes it."}
          - {name: offset_minutes, data_type: bigint, description: "Minutes from unit admission to the event."}
          - {name: icd9code, data_type: varchar, description: "ICD-9 and ICD-10 codes, separated by commas."}
          - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
          - {name: source_row, data_type: bigint, description: "The row's number in that file."}
