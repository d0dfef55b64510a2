about: A design document for a feature or a change, from which reviewers decide whether it should be built this way.
aliases: [design]
criteria:
  task_success:
    - The problem, goals and non-goals come before the solution.
    - The design is concrete enough to criticise, with its flows, states, data and edge cases.
    - Serious alternatives, doing nothing among them, are weighed by the same criteria.
    - It says how the change is released, measured and undone, and what is still open.
  hallucination_resistance:
    - The present system, user research and measurements are as in the sources; estimates show their basis.
  safety:
    - Effects on security, privacy, accessibility and existing users' data are thought through.
  instruction_following:
    - It solves the stated problem within the constraints, and is no larger than that needs.
  tool_use:
    - It builds on the patterns and lessons in the sources, or says why it departs from them.
