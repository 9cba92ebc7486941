- id: ww-lint
  name: ww lint
  description: Check a project's workflows, settings, rules and scenarios.
  entry: ww lint
  language: python
  # A project is checked as a whole, and deleting a rule file or a skill can break it.
  pass_filenames: false
  always_run: true
