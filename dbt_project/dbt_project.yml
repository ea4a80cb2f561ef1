name: wardwatch
profile: wardwatch
config-version: 2

model-paths: [staging, clinical, labels, features]
seed-paths: [dictionary, staging, clinical, labels, features]
macro-paths: [macros]

flags:
  send_anonymous_usage_stats: false

models:
  wardwatch:
    +materialized: table
    +contract: {enforced: true}
