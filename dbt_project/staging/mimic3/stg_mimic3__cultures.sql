{% set microbiology_rows = 'select * from ' ~ source('mimic3', 'microbiologyevents') %}

{{ select_admission_cultures(microbiology_rows, source('mimic3', 'icustays')) }}
