question: What was asked of the encounter or text, such as bilateral_opacities.
second_label: Another rater's answer (1 or 0), if there is one. It differs from the label if any rater's does.
rater: The reviewer who answered.
sampling_fraction: The chance that the encounter was chosen for review (0 to 1), if stated.
cohort: The text's source, with its site if it has one.
group: What stays together in one fold, a patient or the copies of one text.
marked: The text's words and word pairs, marked where negated or past.
findings: What the rules read in the text, as terms.
published: The text's words and word pairs, prepared as in the paper.
meets_rule: Whether the rule answers yes.
rule: The rule's answer (1 or 0).
marked_terms: The default model's risk, out of fold (0 to 1).
decision_tree: The decision tree's risk, out of fold (0 to 1).
logistic_regression: The published logistic regression's risk, out of fold (0 to 1).
random_forest: The random forest's risk, out of fold (0 to 1).
xgboost: XGBoost's risk, out of fold (0 to 1).
model: The family of the classifier.
term: A word, a pair of words, or in brackets a finding of the rules.
importance: The term's coefficient, or its fraction of impurity or gain, averaged over the folds.
contribution: The term's mean SHAP value in held-out texts that contain it (log odds).
trained_on: The one cohort that the model was trained on.
decision: ards, not_ards or not_assessable.
step: The step of the Berlin definition that settled the encounter.
onset_at: The earliest time by which both a qualifying gas and bilateral opacities were seen (UTC).
onset_pf_ratio: The P/F ratio at onset (mmHg).
severity: mild, moderate or severe, by the P/F ratio at onset.
is_documented: Whether an attending note names ARDS.
imaging_classifier: The model, or the rule, that classified imaging reports.
pneumonia_classifier: The model, or the rule, that classified pneumonia.
is_flagged: Whether the decision is ARDS.
weight: The number of encounters that this labelled one stands for.
imaging_cutoff: The risk above which a report shows bilateral opacities (0 to 1).
pneumonia_cutoff: The risk above which a note shows pneumonia (0 to 1).
finding: What the evidence shows.
at: When it was measured or written (UTC).
value: A measurement in its unit, or a classifier's risk (0 to 1).
start: Where the phrase begins in its note (characters).
end: Where the phrase ends in its note (characters).
phrase: The words that show the finding.
