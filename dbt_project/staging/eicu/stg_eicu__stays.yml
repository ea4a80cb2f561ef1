version: 2

models:
  - name: stg_eicu__stays
    description: One row per unit stay.
    columns:
      - {name: stay_id, data_type: varchar, description: "Unique within the source."}
      - {name: patient_id, data_type: varchar, description: "The person. Splits never separate a patient's stays."}
      - {name: encounter_id, data_type: varchar, description: "The hospital admission, which may include several ICU stays. Null means the stay itself."}
      - {name: site, data_type: varchar, description: "The hospital, where a source has several."}
      - {name: department, data_type: varchar, description: "The admitting department, as the source names it."}
      - {name: admitted_at, data_type: timestamp, description: "The start of the stay."}
      - {name: ended_at, data_type: timestamp, description: "Discharge or death; for an open stay, its newest row."}
      - {name: died_at, data_type: timestamp, description: "Death in this hospital admission."}
      - {name: discharged_at, data_type: timestamp, description: "Discharge from hospital, where the stay is a part of the admission."}
      - {name: is_transferred, data_type: boolean, description: "The patient was discharged to hospice or to another acute care hospital."}
      - {name: hours_in_hospital_before, data_type: double, description: "Hours from hospital admission to the start of the stay."}
      - {name: age_years, data_type: double, description: "Age at admission (years)."}
      - {name: is_age_masked, data_type: boolean, description: "The export gives only a lower bound of the age, such as 90."}
      - {name: sex, data_type: varchar, description: "female, male or null."}
      - {name: is_open, data_type: boolean, description: "The patient had not left when the data was exported."}
      - {name: has_dates, data_type: boolean, description: "The dates are real, so that stays can be ordered in time."}
      - {name: has_relative_times, data_type: boolean, description: "Times are offsets within the encounter, so a patient's encounters cannot be compared."}
      - {name: is_intensive_care, data_type: boolean, description: "The stay is in intensive care, unless its locations say otherwise."}
      - {name: has_unnamed_drugs, data_type: boolean, description: "Its admission had an antibacterial, but has no order of a known one."}
      - {name: source_file, data_type: varchar, description: "The raw file that the row came from."}
      - {name: source_row, data_type: bigint, description: "The row's number in that file."}
