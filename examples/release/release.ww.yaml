scenarios:
  - name: the agreed version is written up, tried out and uploaded
    workflow: release
    agent:
      agree: &stable
        choice: stable
        variables: {channel: stable}
        metadata: {version: 2.4.0}
      spellcheck: {loop: break}
      try-out: {outcome: positive}
    expect:
      status: completed
      ran: [clean-tree, agree, release-notes, set-version, package, try-out, upload, tag]
      instructions:
        agree: The index has 2.3.1.
        release-notes: [Add 2.4.0 to, Write for users, Use short sentences., Add no dependency]

  - name: a release does not start from uncommitted work
    workflow: release
    commands:
      clean-tree: {stdout: " M cart.py"}
    expect:
      reason: handler_failed
      never: [agree]

  - name: notes that miss a change are rewritten before they are polished
    workflow: release
    agent:
      agree: *stable
      cross-check: [{loop: continue}, {}]
      spellcheck: {loop: break}
      try-out: {outcome: positive}
    expect:
      times: {release-notes: 2, spellcheck: 1}

  - name: a package that does not work is patched, rebuilt and tried again
    workflow: release
    agent:
      agree: *stable
      spellcheck: {loop: break}
      try-out: [{outcome: negative}, {outcome: positive}]
    expect:
      status: completed
      ran: [try-out, patch, rebuild, try-out, upload]

  - name: a misleading README is corrected, and packed again
    workflow: release
    agent:
      agree: *stable
      spellcheck: {loop: break}
      try-out: [{outcome: mixed}, {outcome: positive}]
    expect:
      ran: [clarify, repack, try-out, upload]
      never: [patch]

  - name: an interrupted build starts again, and an interrupted upload asks first
    workflow: release
    agent:
      agree: *stable
      spellcheck: {loop: break}
      try-out: {outcome: positive}
    commands:
      package: [{interrupted: true}, {exit: 0}]
      ext/acme/index/handlers:upload: {interrupted: true}
    expect:
      times: {package: 2}
      stops: [handler_interrupted]

  - name: a hotfix has the steps and hooks of a release, and its own guidance
    workflow: hotfix
    agent:
      agree: {choice: preview, variables: {channel: preview}, metadata: {version: 2.3.2}}
      spellcheck: {loop: break}
      try-out: {outcome: positive}
    expect:
      status: completed
      ran: [clean-tree, upload, tag]
      instructions: {release-notes: Change nothing that the fix does not need.}

  - name: the announcement links to the newest release
    workflow: announce
    metadata: {project_metadata.latest_url: "file:///index/stable/2.4.0"}
    agent:
      assess: {outcome: positive}
    expect:
      ran: [upgrade-guide, post]
      instructions: {post: "file:///index/stable/2.4.0"}
