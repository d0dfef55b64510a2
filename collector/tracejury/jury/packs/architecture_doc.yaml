about: An architecture document, from which engineers learn how a system is divided and why.
aliases: [architecture]
criteria:
  task_success:
    - The system's boundary is drawn, and each component has one job, its interfaces and its data.
    - Load, latency, availability and cost are given as numbers, and the design is shown to meet them.
    - Each major decision names the alternatives and what was given up.
    - It says what happens when each dependency fails, and how the system is deployed and watched.
  hallucination_resistance:
    - Existing systems, their limits and their prices are as in the sources, and capacity sums hold.
    - Diagrams and text name the same components and the same flows.
  safety:
    - Trust boundaries, authentication, the handling of secrets and the recovery of data are designed.
    - Single points of failure are removed or openly accepted.
  instruction_following:
    - It respects the given platform, budget and team, and tells what exists from what is proposed.
  tool_use:
    - Measurements and earlier decisions in the sources are used, or overruled with a reason.
