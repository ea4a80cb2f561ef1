"has_*": A flag of the feature files (0 or 1).
feature: The feature's name.
outer_fold: The fold that is held out; -1 for the search on all rows.
preparations.fold: The fold that this preparation is used to score; -1 for the model that ships.
fill: The training mean, which stands in for a missing value (the feature's unit).
centre: What is subtracted (the feature's unit).
scale: What it is then divided by (the feature's unit).

family: The model family.
candidate: The place of the chosen settings in the family's grid.
settings: The chosen settings.
inner_auroc: Their mean AUROC over the inner folds (0 to 1).
row: The window's place in the comparison's folds.
score: The chosen candidate's uncalibrated score, from a fit that never saw the row.

model: A family, the whole procedure, or a baseline that sees only age or what is missing.
"fold_aurocs.*": This model's AUROC in the fold (0 to 1).
curve: Which fold is drawn, with its AUROC.
target: The sensitivity that the threshold aims for (0 to 1).
f1: The harmonic mean of sensitivity and PPV (0 to 1).
ppv_at_prevalence: The PPV restated at the configured prevalence (0 to 1).
"*_low": The lower end of the figure's 95% interval; in at_sensitivity, its lowest fold.
"*_high": The upper end of the figure's 95% interval; in at_sensitivity, its highest fold.
higher: The family with the higher mean rank.
lower: The family with the lower mean rank.
nemenyi_p: Nemenyi's p for the pair.
friedman_p: Friedman's p for all families.
measure: What is measured beyond quiet controls.
harder_tests.value: An AUROC, a slope, a fraction (0 to 1) or alarms per infant-day, as the measure says.
stay_calibration.rows: Scoring times in this tenth of the risks (count).
alarm_limit: The most alarms per infant-day that the threshold may raise on training infants.
alarms_per_infant_day: The alarms raised on held-out infants (per infant-day).
cases_detected: The fraction of cases with an alarm in the 24 hours before the culture (0 to 1).
alarm_ppv: The fraction of alarms that a case's culture follows within 24 hours (0 to 1).

"selected.*": Whether the fit for this fold, or on all rows, keeps the feature.
folds: Folds that selected the feature (count).
coefficient: Its mean logistic coefficient (log odds per standard deviation, or for a flag).
is_leading: Whether most folds selected it, with a coefficient above 0.095 in size.
at: Standard deviations from the mean; for a flag, 0 or 1.
density: The density of recorded values there; for a flag, their fraction.
removed: The last group of features that was taken away.
part: Whether training or validation rows are evaluated.
share: The fraction of the training rows that was used (0 to 1).

source: The source's name in wardwatch.toml.
sites: The sites within the source (count).
stays: The source's stays that supply a case or a control (count).
with_sepsis: Those that supply a case (count).
site_key: The held-out source or site, as it is named in the keys of metrics.json.
tested_on: The source or site that was held out of training.
