# This study's answers to the TRIPOD+AI items in registry/templates/checklist.yml.
answers:
  3a: A model that recognizes infant sepsis from chart data, after Masino et al. (PLoS ONE 2019;14:e0212665).
  3b: Infants in neonatal intensive care.
  6b: Cases and controls are those of the registry.
  6c: The duration of antibiotic treatment defines clinical sepsis. The effect of treatment is not modelled.
  8b: None. The outcome follows from recorded cultures and antibiotic courses.
  8c: No assessor was involved. The clinicians who ordered the cultures saw the predictors.
  9a: >-
    The candidates are the paper's features, as far as the source has them. Each fit selects among them by mutual
    information, on its own training rows.
  "11": Each fit drops features that most of its training rows lack, and fills the others with their training mean.
  12b: Continuous features are standardized on each fit's training rows. Findings are 0 or 1.
  12c: The family and its hyperparameters are chosen by AUROC in the inner folds, and then refitted on all rows.
  12d: >-
    One model is fitted for all units. A study on several sources is also fitted without each one, and tested
    on it.
  "13": >-
    Logistic regression, the SVM and the random forest weight the classes equally. The chosen model is calibrated
    afterwards.
  "14": Performance is not reported by sex or race, and the model is not adjusted to equalize it.
  "15": >-
    A risk for each window, calibrated to the study's fraction of cases. It is positive from the threshold that
    reaches the target sensitivity on training rows.
  23b: The report gives results for held-out units, where the study has several sources.
variants:
  - facts: {Source: A unit's raw records}
    answers:
      6b: >-
        Blood cultures before 12 months of age, at least 48 hours into a completed stay. Controls are periods at a
        case's age and hour of day, away from any culture or antimicrobial.
      9b: A window has the values from 48 to 4 hours before the culture or control hour that were available by its end.
      "16": >-
        The model is fitted on cases and matched controls. It is also evaluated on negative evaluations and on whole
        stays, where cases are much rarer.
  # Release 0.2.0 did not calibrate on whole stays, and its models lack this metric.
  - metrics: [stay_mean_risk]
    answers:
      "15": >-
        At each scoring time, the risk that a case's blood culture is drawn within 24 hours. An alarm needs the
        threshold that reaches the target sensitivity, raised until training stays meet the limit on alarms.
