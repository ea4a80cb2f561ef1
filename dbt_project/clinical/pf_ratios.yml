version: 2

models:
  - name: pf_ratios
    description: One row per arterial blood gas.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: taken_at
        data_type: timestamp
        description: When it was taken (UTC).
      - name: pao2_mmhg
        data_type: double
        description: Arterial oxygen pressure (mmHg).
      - name: fio2
        data_type: double
        description: Inspired oxygen (fraction); null if unknown.
      - name: fio2_source
        data_type: varchar
        description: "The rule that gave fio2: recorded, carried, following, flow, room_air or unknown."
      - name: is_fio2_estimated
        data_type: boolean
        description: "On oxygen or ventilation, with no FiO2 from the previous 4 hours."
      - name: is_fio2_assumed
        data_type: boolean
        description: Room air was charted last, or no oxygen has been charted.
      - name: pf_ratio
        data_type: double
        description: Arterial oxygen pressure over inspired fraction (mmHg).
      - name: is_ventilated
        data_type: boolean
        description: The gas was drawn during invasive ventilation.
      - name: has_respiratory_support
        data_type: boolean
        description: "The gas was drawn during invasive or non-invasive ventilation."
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: "The row's number in that file."
