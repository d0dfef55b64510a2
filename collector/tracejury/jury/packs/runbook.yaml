about: A runbook or a standard procedure, which a tired person who does not know the system must follow under pressure.
aliases: [playbook, sop]
criteria:
  task_success:
    - It says when it applies, and which access and tools are needed before starting.
    - Steps are in order, each one action with its exact command, its expected result, and what to do otherwise.
    - It says how to tell that the job is done, and when and to whom to escalate.
  hallucination_resistance:
    - Commands, hosts, paths, thresholds and contacts are those of the sources.
  safety:
    - A warning, a check of the target and a backup come before each step that cannot be undone.
    - There is a way back, a step can be repeated without harm, and no credential is written out.
  instruction_following:
    - Steps are orders, placeholders are plainly marked, and background is kept out of the way.
  tool_use:
    - Failures known from the sources have their branch, and the policies there are obeyed.
