name: wardwatch
build:
  cmake: .
