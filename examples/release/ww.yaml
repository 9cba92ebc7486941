imports:
  - workflows/shared.yaml

# A release goes the same way whoever makes it, so personal hooks and modes are left out.
extends: false

documents:
  - changelog: What changed in each version, newest first.
    scope: project
    path: CHANGELOG.md

hooks:
  before_start_workflow:
    - workflows: [release]
      handlers:
        - on-main: ~
        - clean-tree: ~
  after_complete:
    - name: tag
      workflows: [release]
      steps: [upload]
      shell: git add --all && git commit --message "Release $1" && git tag "v$1"
      args: ["{{ww.metadata.version}}"]

workflows:
  - name: release
    description: Agree on a version, write its notes, and publish it.
    modes: [ext/acme/index/modes:frozen]
    recommended_next_workflow: announce
    steps:
      - agree: The index has {{ww.index.latest}}. Go through what is new, and agree on a version.
        interactive: true
        choices:
          - stable: Everyone gets it.
          - preview: Only those who ask for it get it.
        variables:
          - channel: The operator's choice, one of {{ww.choices}}.
            schema: {enum: [stable, preview]}
        saves:
          - metadata.version: The version, such as 2.4.0.

      - name: notes
        max_rounds: 4
        assignment: per_step
        loop:
          - release-notes: Add {{ww.metadata.version}} to {{ww.documents.changelog}}.
            kind: skill
            profile: writer
            writes: [CHANGELOG.md]
            saves:
              - documents.changelog: The new version's section.
          - cross-check: Compare the notes with the commits since {{ww.index.latest}}.
            writes: []
            artifact: false
            continue: A change is missing, so polishing can wait.
          - spellcheck: Check the changelog.
            kind: slash_command
            writes: []
            break: It finds nothing.

      - package: ~
        handler: build
        hooks:
          before_start:
            - name: set-version
              shell: printf '%s\n' "$VERSION" > VERSION
              env: {VERSION: "{{ww.metadata.version}}"}
              writes: [VERSION]

      - try-out: Install the package in an empty folder, and follow the README.
        writes: []
        assess:
          question: Does it work?
          repeat_until: positive
          negative:
            steps:
              - patch: Mend what went wrong.
                writes: ["**"]
              - rebuild: ~
                handler: build
          mixed:
            steps:
              - clarify: The package works, so correct the README.
                writes: [README.md]
              - repack: ~
                handler: build

      - upload: ~
        handlers:
          - name: ext/acme/index/handlers:upload
            args: ["{{ww.metadata.version}}", "{{channel}}"]
          - remember: ~
            argv: [echo, "{{url}}"]
            saves:
              - project_metadata.latest_url: Where the newest release is.

  - name: hotfix
    description: The same steps, for when users are waiting.
    inherit: release
    modes: [urgent]
    manual: true
    recommended_next_workflow: ~

  - name: announce
    description: Tell users about the newest release.
    restartable: true
    steps:
      - assess:
          question: Does the newest release break existing setups?
          positive:
            steps:
              - upgrade-guide: Write how to upgrade, in UPGRADING.md.
      - post: Post the newest release notes, with a link to {{ww.project_metadata.latest_url}}.
        mcp: forum
        profile: writer
        explicit: true
        writes: []

invariants:
  - name: the package that is uploaded was tried out
    before: upload
    requires: try-out=positive
    since: edits
  - name: a version is uploaded once
    of: upload
    at_most: 1
