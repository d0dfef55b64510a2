about: A business requirements document, from which sponsors decide what to fund and a team learns what the business needs.
criteria:
  task_success:
    - The problem is stated with its present cost, and each objective has a baseline, a target and a date.
    - Scope says what is out as well as what is in, and the stakeholders and the approver are named.
    - Each requirement has an id and a priority, can be tested, and serves a stated objective.
    - Assumptions, dependencies and risks are listed, each risk with an owner.
  hallucination_resistance:
    - Volumes, costs and baselines are those of the sources, and benefits are worked out from them.
    - No stakeholder's wish, approval or regulation is made up.
  safety:
    - Where personal data or a regulated process is touched, the duties that follow are requirements.
  instruction_following:
    - It says what the business needs and leaves the design open, in words that a sponsor knows.
  tool_use:
    - Each need or constraint that the sources raise is covered, or is put out of scope with a reason.
