about: A technical specification, an RFC or an API specification, from which two teams could build parts that work together.
aliases: [rfc, api_spec]
criteria:
  task_success:
    - Each operation has its inputs, outputs, types, limits and errors, with an example.
    - Ordering, retries, idempotency, timeouts and paging are settled wherever they arise.
    - Compatibility, migration, rollout and the way back are covered, and so is how it will be tested.
    - Goals, non-goals and open questions are told apart.
  hallucination_resistance:
    - Examples obey the definitions, and a field has one name and type throughout.
    - Standards and present behaviour are described as the sources have them.
  safety:
    - Each operation says who may call it, and abuse, rate limits and sensitive fields are dealt with.
  instruction_following:
    - Must, should and may are used with care, and nothing binding is left to "as appropriate".
  tool_use:
    - It fits the interfaces in the sources, and names each change that would break them.
