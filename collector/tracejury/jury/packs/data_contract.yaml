about: A data contract or a schema, on which the producer and the consumers of a data set both rely.
aliases: [schema]
criteria:
  task_success:
    - It says what one record stands for and what makes it unique.
    - Each field has a type, a meaning, whether it may be null, and its unit, time zone or allowed values.
    - Freshness, completeness and quality are promised in terms that a machine can check.
    - It names an owner, and rules for versions, breaking changes, and late or corrected data.
  hallucination_resistance:
    - Fields, types and volumes match the sources, and each example is valid under the schema.
  safety:
    - Personal and sensitive fields are marked, with who may read them and how long they are kept.
    - Examples hold no real person's data.
  instruction_following:
    - It is valid in the notation asked for, and its names follow one convention.
  tool_use:
    - Oddities in the sample data and the needs of known consumers are provided for.
