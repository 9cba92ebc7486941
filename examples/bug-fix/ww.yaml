workflows:
  - name: fix
    description: Reproduce a bug with a test, mend it, and commit.
    steps:
      - reproduce: Write a test that fails because of the reported bug.
        writes: [tests/]
      - assess: Does the new test fail in the way that the report describes?
      - mend: Make that test pass, with the smallest change that is right.
        variables:
          - subject: A one-line commit message.
      - tests: ~
        argv: [make, test]
        on_failure: fix
      - commit: ~
        shell: git add --all && git commit --message "$1"
        args: ["{{subject}}"]

invariants:
  - name: nothing is mended before the bug is reproduced
    before: mend
    requires: assess=positive
  - name: what is committed is what was tested
    before: commit
    requires: tests
    since: edits
