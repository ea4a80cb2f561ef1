# This study's answers to the TRIPOD+AI items in registry/templates/checklist.yml.
answers:
  3a: >-
    A prognostic model that warns of sepsis on a microcontroller, after Giordano, Dheman and Magno (IEEE Sensors
    Journal, 2024). NEWS2 is a comparator.
  3b: Continuous monitoring of vital signs. It was developed on hospital monitors and charts, not on a wearable.
  6b: >-
    The `cohort` settings under item 22 give the limits on age, length of stay, early antibiotics and early
    onset. Stays with an open label are excluded.
  6c: Antimicrobials enter the outcome's definition. The effect of treatment is not modelled.
  8b: None. The label is computed by rule from the records, or supplied by the source.
  8c: No assessor was involved. The rule reads measurements that are also predictors.
  9a: >-
    Six vital signs, fixed before any fit: heart rate, systolic and diastolic pressure, oxygen saturation,
    respiratory rate and temperature.
  "11": A reading is carried forward until it expires, and is then replaced by the training mean.
  12b: Readings are averaged into samples, standardized on the training stays and quantized to 8 bits.
  12c: The calibration and the alarm rule are chosen on validation stays, which are set aside from training.
  12d: >-
    One model is fitted for all sites. A study on several sources is also fitted without each one, and tested
    on it.
  "13": Training batches have equally many positive and negative windows. The output is calibrated afterwards.
  "14": Performance is reported by sex and age. The model is not adjusted to equalize it.
  "15": >-
    A calibrated risk for each window, and an alarm after a number of consecutive windows at or above the
    threshold. The threshold maximizes Youden's index on validation stays.
  23b: The report gives results for held-out sites, where the study has several sources.
