# The items of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378), by section and number. The wording is ours.
# `answer` must hold for every study; a study adds its own in model_card.yml. `request` is what only the
# study team can answer. Text in braces is filled in by model_card.py.
Title and abstract:
  "1":
    topic: Title
    answer: "{title}: development and internal evaluation of a multivariable model. Outcome: {outcome}."
  "2":
    topic: Abstract
    answer: The summary at the top of this card gives the main result.
    request: A structured abstract, if the work is published.
Introduction:
  3a: {topic: Context and rationale, request: Why your hospital needs this model.}
  3b: {topic: Population and intended use, request: "Who would use it, and at which point of care."}
  3c: {topic: Health inequalities, request: Known inequalities between groups in your population.}
  "4":
    topic: Objectives
    answer: To develop the model, and to estimate its performance on patients whom a fit did not see.
Methods:
  5a:
    topic: Data sources
    answer: "The data for development and evaluation: {source}."
    request: Why these data were chosen, and whom they represent.
  5b: {topic: Dates, request: "The start and end of accrual, and the end of follow-up."}
  6a: {topic: Setting, request: "The level of care, and the number and location of centres."}
  6b: {topic: Eligibility}
  6c: {topic: Treatments, request: "The treatments that patients received, where they bear on the outcome."}
  "7":
    topic: Data preparation
    answer: >-
      Raw files were typed, staged and checked, by the same rules for every sociodemographic group. The model
      stores the SQL that did so, and runs it on new data.
  8a:
    topic: Outcome
    answer: "{outcome}."
    request: Whether the outcome is recorded equally well in all sociodemographic groups.
  8b: {topic: Outcome assessors}
  8c: {topic: Blinding of the outcome}
  9a: {topic: Choice of predictors}
  9b:
    topic: Definition of predictors
    answer: They are computed from the {column_count} columns listed below.
  9c:
    topic: Predictor assessors
    request: Who recorded the predictors that need judgement, and their qualifications.
  "10":
    topic: Sample size
    answer: Every eligible record was available to the study. Wardwatch calculates no sample size.
    request: Why that size is sufficient for your question.
  "11":
    topic: Missing data
    answer: The table under item 9b gives the fraction of rows that lack each column.
  12a: {topic: Use of the data, answer: "{validation}."}
  12b: {topic: Handling of predictors}
  12c: {topic: Model building, answer: "{model}."}
  12d: {topic: Heterogeneity between clusters}
  12e:
    topic: Performance measures
    answer: They are listed under item 23a, where a range is a 95% interval.
  12f: {topic: Updating methods, answer: "{updating_methods}"}
  12g:
    topic: Calculation of predictions
    answer: "`wardwatch score` applies this version's stored SQL and parameters to raw files."
  "13": {topic: Class imbalance}
  "14": {topic: Fairness, request: "How fairness was weighed, and for which groups."}
  "15": {topic: Model output}
  "16": {topic: Training versus evaluation data, answer: "{data_differences}"}
  "17": {topic: Ethical approval, request: "The approving committee, and the consent or its waiver."}
Open science:
  18a: {topic: Funding, request: The funders and their role.}
  18b: {topic: Conflicts of interest, request: Each author's declaration.}
  18c: {topic: Protocol, request: "Where the protocol can be read, or that there is none."}
  18d: {topic: Registration, request: "The register and number, or that the study is not registered."}
  18e: {topic: Data sharing, request: Whether and how others can obtain the data.}
  18f:
    topic: Code sharing
    answer: The analysis is that of Wardwatch {release}, with the settings under item 22.
    request: Where others can obtain that release and any local code.
Patient and public involvement:
  "19": {topic: Involvement, request: "How patients or the public took part, or that they did not."}
Results:
  20a: {topic: Flow of participants, answer: "{cohort}. See {report}."}
  20b:
    topic: Characteristics
    answer: For the cohort's tables, see {report}.
    request: Key dates, treatments and follow-up time, overall and by demographic group.
  20c:
    topic: Comparison with the development data
    answer: >-
      The evaluation has no separate data set to compare. `wardwatch score` warns when a batch's inputs differ
      from the training data.
  "21": {topic: Participants and events, answer: "{sample}"}
  "22":
    topic: Model specification
    answer: >-
      The version is a fingerprint of the input files, the SQL, the code and the settings below.
      `wardwatch models export` writes the model to one file.
    request: Any restriction on access or reuse.
  23a: {topic: Performance, answer: "For plots and any subgroups, see {report}."}
  23b: {topic: Performance across clusters}
  "24": {topic: Updating results, answer: "{updating_results}"}
Discussion:
  "25":
    topic: Interpretation
    answer: "{verdict}"
    request: What this means beside earlier studies, and for fairness.
  "26":
    topic: Limitations
    answer: >-
      The figures come from past records. They do not show that acting on the model helps patients, or that it
      works at another hospital.
  27a:
    topic: Poor or missing inputs
    answer: >-
      Scoring rejects malformed files, and gives a row that cannot be scored a status in place of a result.
  27b:
    topic: Users
    answer: An analyst exports the files and runs the commands. No value is entered at the bedside.
    request: The expertise that those who act on the output need.
  27c:
    topic: Next steps
    answer: Evaluate the model on each new source and on a later period, and then prospectively.
