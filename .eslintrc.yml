# For Debian's ESLint 6, which parses ES2020 without `?.` and `??`.
root: true
env: {browser: true, es2020: true}
parserOptions: {ecmaVersion: 2020, sourceType: module}
extends: eslint:recommended
rules:
  # Users' text must stay text.
  no-restricted-properties:
    - error
    - {property: innerHTML}
    - {property: outerHTML}
    - {property: insertAdjacentHTML}
    - {property: createContextualFragment}
    - {property: srcdoc}
    - {property: html}
    - {object: document, property: write}
  no-restricted-globals: [error, DOMParser, event, name, open, close, top, status, length]
  no-eval: error
  no-implied-eval: error
  no-new-func: error
  no-console: error
  eqeqeq: error
  no-shadow: error
  no-var: error
  prefer-const: error
  # Flags every assignment to a property after an await, in this version.
  require-atomic-updates: "off"
  max-lines: [error, 400]
  max-lines-per-function: [error, 45]
  max-len: [error, 120]
  quotes: [error, double, {avoidEscape: true}]
  semi: error
  comma-dangle: [error, always-multiline]
