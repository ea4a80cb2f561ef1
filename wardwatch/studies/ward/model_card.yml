# This study's answers to the TRIPOD+AI items in registry/templates/checklist.yml.
answers:
  3a: A prognostic model that warns of sepsis, after Valik et al. (Sci Rep 2023;13:11760). NEWS2 is the comparator.
  3b: Screening of hospital patients, at each hour that brings a new measurement.
  6b: >-
    An episode ends at sepsis onset, intensive care, discharge or death; in an ICU database it is the ICU stay.
    Stays with an open label are excluded. The settings under item 22 give the other exclusions.
  6c: Antimicrobials and cultures enter the outcome's definition. The effect of treatment is not modelled.
  8b: None. The label is computed by rule from the records, or supplied by the source.
  8c: No assessor was involved. The rule reads measurements that are also predictors.
  9a: Vital signs, laboratory values, NEWS2 and the context of the stay, fixed before any fit.
  9b: A value counts from the first whole hour at which it was available.
  "11": The trees take a missing value as missing. Nothing is imputed for them.
  12b: >-
    The trees read each variable's latest value, its age, and its means, extremes and trends, without scaling.
  12c: The trees are an ensemble of fits on subsets of the folds, with the hyperparameters under item 22.
  12d: >-
    One model is fitted for all sites. Where sites or dates allow it, the procedure is also fitted without a
    site or the latest admissions, and tested on them.
  "13": >-
    Negative hours are subsampled, with weights that restore their frequency. Under the PhysioNet Challenge's
    labels, each hour is also weighted by its utility. With several training sites, the robust trees' rows get
    Gaussian noise, and under those labels a case's early hours get a small positive weight.
    Risks are calibrated on rows that a fit did not see.
  "14": Performance is reported by sex and age. The model is not adjusted to equalize it.
  "15": >-
    A calibrated risk for each scored hour. A risk at or above the threshold raises an alarm, which silences
    further ones for a time. `wardwatch models threshold` changes the threshold.
  23b: The report gives results by site, and for held-out sites, where the data have several.
