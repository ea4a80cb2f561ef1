version: 2

models:
  - name: stg_ehr__drugs
    description: >-
      One row per dose, infusion entry or order of an antimicrobial or vasopressor. Doses that were not
      given are left out.
    config: {meta: {separable: true}}
    columns:
      - name: stay_id
        data_type: varchar
        description: The stay.
      - name: drug
        data_type: varchar
        description: The name as written.
      - name: ingredient
        data_type: varchar
        description: The ingredient's name in the drug dictionary.
      - name: drug_class
        data_type: varchar
        description: antimicrobial (an antibacterial), antifungal, antiviral or vasopressor.
      - name: agent
        data_type: varchar
        description: "For vasopressors: norepinephrine, epinephrine, dopamine, dobutamine or other."
      - name: route
        data_type: varchar
        description: The meaning of the route, or else of the dose form; null if neither is known.
      - name: status
        data_type: varchar
        description: The meaning of the administration status, such as given, new_bag or held.
      - name: is_systemic
        data_type: boolean
        description: False for a local route, a drug that is not absorbed, and an unknown route or status.
      - name: is_parenteral
        data_type: boolean
        description: The route is an injection or infusion; null if no route is known.
      - name: is_ase_qualifying
        data_type: boolean
        description: The ingredient and route qualify for the CDC's Adult Sepsis Event.
      - name: is_prophylaxis_agent
        data_type: boolean
        description: The ingredient is customary in surgical prophylaxis.
      - name: is_prophylactic
        data_type: boolean
        description: The name states a prophylactic or perioperative purpose.
      - name: is_infusion
        data_type: boolean
        description: The row starts, changes or stops an intravenous vasopressor infusion.
      - name: is_order
        data_type: boolean
        description: The row is an order for repeated doses from start to end, not one administration.
      - name: order_id
        data_type: varchar
        description: The source's order or pump, which tells concurrent infusions apart.
      - name: started_at
        data_type: timestamp
        description: When it was given or started (UTC); for an order, its first timed dose, if any.
      - name: ended_at
        data_type: timestamp
        description: The end (UTC); null for a single dose, or a rate that runs until the next.
      - name: rate_mcg_kg_min
        data_type: double
        description: Infusion rate (µg/kg/min), where the source gives it by weight; 0 for a stop.
      - name: rate_mcg_min
        data_type: double
        description: Infusion rate (µg/min), where it does not.
      - name: rejection
        data_type: varchar
        description: Why the row or its rate is not used, such as unmapped route or implausible rate.
      - name: source_file
        data_type: varchar
        description: The raw file that the row came from.
      - name: source_row
        data_type: bigint
        description: The row's number in that file.
