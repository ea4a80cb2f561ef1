# This study's answers to the TRIPOD+AI items in registry/templates/checklist.yml.
answers:
  3a: >-
    A diagnostic model that ranks discharged cases by how much their costs resemble those of coded sepsis, after
    Vogel and Cordier (University of St.Gallen, working paper 2024-02).
  3b: Choosing records for chart review, after discharge. It is not meant for care or billing.
  6b: Acute somatic cases from the minimum age, with costs and at least one coded diagnosis.
  6c: Treatments are predictors, through their costs and procedure codes.
  8b: The hospital's coders assigned the codes. The data do not describe them.
  8c: Wardwatch does not blind the coders. Its sample for chart review omits the risks.
  9a: >-
    All costs and quantities, and the number of procedures in each chapter. Age, sex and outcome are withheld, and so
    are diagnoses unless `model.use_diagnosis_chapter` is set.
  "11": Cases without costs are excluded.
  12b: Trees read the amounts as they are. Other learners read their signed logarithms.
  12c: The learner is the one that best recovers sepsis codes that were hidden from it.
  12d: One model is fitted for all hospitals and years.
  "13": >-
    A case without a code may be septic. AdaSampling draws its negatives by their probability of being negative.
    Every learner is calibrated on training cases that its fit left out.
  "14": Performance is reported by sex and age. The model is not adjusted to equalize it.
  "15": >-
    The calibrated probability of a sepsis code, not of sepsis. The threshold maximizes recall squared over the flagged
    fraction, on training cases.
  23b: The report compares coded with expected cases by hospital and year.
