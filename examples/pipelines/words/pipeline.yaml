# factloom run pipeline.yaml
name: words
imports: [steps.py]
inputs:
  file: {files: ../../corpus/*.md}
retries:
  read: {max_retries: 2, retry_on: [OSError]}
steps:
  - read
  - split
  - {name: commonest, type: count, after: [split], config: {top: 3, longer_than: 4}}
