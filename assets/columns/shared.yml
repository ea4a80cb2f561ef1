patient_id: The patient, as the source names them.
stay_id: The stay, as the source names it.
id: What is scored, as `wardwatch score` names it.
hours: Time since admission (hours).
label: Whether the outcome that the model is trained to find is present.
risk: The model's probability of the outcome (0 to 1).
fold: The fold of the cross-validation that holds the patient out.
sensitivity: The fraction of cases that are flagged (0 to 1).
specificity: The fraction of non-cases that are not flagged (0 to 1).
ppv: The fraction of the flagged that are cases (0 to 1).
npv: The fraction of the unflagged that are not cases (0 to 1).
auroc: The area under the ROC curve (0 to 1).
auprc: The area under the precision-recall curve (0 to 1).
brier: The mean squared error of the risk (0 to 1).
calibration_slope: The slope of the outcome's log odds on the risk's; 1 is ideal.
threshold: The score at or above which a row is flagged.
predicted: The mean risk in a bin of rows (0 to 1).
observed: The fraction of that bin with the outcome (0 to 1).
calibration.rows: Rows in the bin (count).
grouping: What the groups are formed by, such as sex.
subgroups.group: The group.
patients: Patients (count).
cases: Those with the outcome (count).
"*_low": The lower end of the figure's 95% interval or, beside a median, the first quartile.
"*_high": The upper end of the figure's 95% interval or, beside a median, the third quartile.
"*_sd": The figure's standard deviation over folds.

thresholds.alarm_limit: &limit The most alarms that the threshold may raise on training folds (per 100 patient-days).
alarms_by_ward_and_shift.alarm_limit: *limit
alarms_by_ward_and_shift.group: The admitting department's group, or the shift.
alarms_per_100_days: True and false alarms (per 100 patient-days).
alarms_per_ward_shift: True and false alarms (per 8-hour shift on a full ward of 30 beds).
alarms: Alarms (count).
thresholds.detected: Cases with a true alarm (count).
median_lead_hours: The median time from the first true alarm to the event (hours).
