hooks:
  before_start_workflow:
    - workflows: [epic, story]
      handlers:
        - ext/ww/git/handlers:start-task-branch: ~
        - ext/ww/git/handlers:create-worktree: ~
  before_complete_workflow:
    - ext/ww/git/handlers:git-commit: ~
      workflows: [story]

workflows:
  - name: epic
    description: Split a large piece of work into stories, and merge each into the epic's branch.
    steps:
      - ticket: Open a ticket for this epic.
        mcp: tracker
        writes: []
        variables:
          - task_id: The ticket's key.

      - split: Split the epic into stories that can each be merged alone.
        writes: []
        children:
          description: A story that needs another's code depends on it.
          steps:
            - work: ~
              workflow: story
              start_child:
                model: "{{ww.child.field.model}}"
            - land: ~
              handlers:
                - name: ext/ww/git/handlers:merge-branch
                  args: ["{{ww.child.git.branch}}", "Land {{ww.child.id}}"]
            - take-stock: See what {{ww.git.branch}} still lacks, now that {{ww.child.id}} is in.
              break: The epic's goal is met, so the other stories are not needed.

      - tests: ~
        argv: [make, test]

  - name: backlog
    description: Build unrelated stories side by side, and leave each on its branch.
    steps:
      - pick: Pick the stories that are ready.
        writes: []
        children:
          workflow: story
          concurrency: 3
          on_failure: skip

  - name: story
    description: One change, on a branch and in a worktree of its own.
    steps:
      - build: Build it on {{ww.git.branch}}.
        hooks:
          before_complete:
            - story-tests: ~
              argv: [make, test]
              on_failure: fix

  - name: chore
    description: Upkeep, with the branch and the commit of a story.
    hooks_from: story
    needs_hooks_from: true
    steps:
      - tidy: Do the chore in {{ww.task.workspace_dir}}.
      - note: Say what the other projects ({{ww.project.names}}) should copy from it.
        workdir: root
        writes: []

invariants:
  - name: a story is committed only as it was tested
    workflows: [story]
    before: git-commit
    requires: story-tests
    since: edits
  - name: an epic ends with all its stories tested together
    workflows: [epic]
    completes_with: tests
