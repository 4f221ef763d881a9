extends: default
rules:
  document-start: disable
  line-length: disable
  comments-indentation: disable # keys without a default are documented where they would stand
