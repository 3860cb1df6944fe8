version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
    - wastedassign
  settings:
    misspell:
      ignore-rules: [mis]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
