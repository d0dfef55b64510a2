about: Product or software requirements, or user stories, from which a team builds and a tester accepts.
aliases: [prd, srs, user_stories]
criteria:
  task_success:
    - Each requirement says one thing, for a named user, with an id, a priority and criteria of acceptance.
    - Words such as fast, easy or secure are replaced by something that can be measured.
    - Errors, empty states, permissions and limits are covered as well as the usual path.
    - Performance, accessibility and the measure of success are set, and what is out of scope is said.
  hallucination_resistance:
    - Users' needs and present behaviour come from the sources, and no two requirements conflict.
  safety:
    - Consent, retention, access and misuse are addressed wherever personal data or money is handled.
  instruction_following:
    - It describes behaviour, not implementation, in the format asked for and with one term for each thing.
  tool_use:
    - Each requirement can be traced to a need in the sources, and no such need is dropped in silence.
