# This study's answers to the TRIPOD+AI items in registry/templates/checklist.yml.
answers:
  3a: >-
    A diagnostic model that applies the Berlin definition of ARDS to records, after Morales et al. (Nature
    Communications 2025, doi:10.1038/s41467-025-61418-5).
  3b: Retrospective identification of cases. It is not a real-time alert.
  6b: Adults with a blood gas during invasive ventilation that has a P/F ratio of 300 or less at a PEEP of 5 or more.
  6c: Ventilation and PEEP are eligibility criteria. The effect of treatment is not modelled.
  8c: Wardwatch does not blind the raters, and its review pages show the decision and its evidence.
  9a: Blood gases, imaging reports, notes, echo reports and natriuretic peptides, as the definition requires.
  "11": >-
    A gas without a recent FiO2 or PEEP does not qualify. An encounter without an imaging report is not assessable.
  12b: Text is read as words and word pairs. Each vocabulary is learned on training texts alone.
  12c: >-
    A classifier's hyperparameters minimize log loss in inner folds. Where labelled texts are too few, a fixed rule
    answers in its place.
  12d: With texts from several sources or sites, a classifier is also trained on each and tested on the others.
  "13": Texts are not resampled. Only the published search ranges include class weights. Classifiers are calibrated.
  "14": Performance is not reported by sociodemographic group, and the model is not adjusted to equalize it.
  "15": >-
    A yes-or-no decision for each encounter, or "not assessable", with the step that settled it. It is not a probability.
    The cut-offs of the text classifiers are the `criteria` settings under item 22.
  "16": >-
    The classifiers are trained on single texts, which may come from another source. The decision is evaluated on whole
    encounters, where they have a rater's label.
  23b: The report gives each classifier's results by source or site, where there are several.
variants:
  - facts: {Outcome: "Bilateral infiltrates, from MeSH codes"}
    answers:
      3a: The imaging classifier of Morales et al. (Nature Communications 2025, doi:10.1038/s41467-025-61418-5).
      3b: Finding bilateral infiltrates in chest imaging reports. It does not decide ARDS.
      6b: Chest imaging reports with coded findings.
      6c: Treatments are not recorded in the source.
      8b: The source's authors coded the findings.
      8c: The codes were assigned from the reports that the classifier reads.
      9a: The text of the findings and the impression.
      "11": A report without findings or impression is not scored.
      "15": For each report, the calibrated probability that it describes bilateral infiltrates.
      "16": ""
