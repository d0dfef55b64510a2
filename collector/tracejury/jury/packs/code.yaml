about: Source code, which someone will merge, run and maintain. Judge it by reading, and do not suppose that it was run.
criteria:
  task_success:
    - It does all that was asked, with no stub, placeholder or hard-coded answer.
    - Empty, huge and malformed input, failures of what it calls, and concurrent use are handled.
    - Its tests would fail if the behaviour were wrong, and cover more than the easy path.
  hallucination_resistance:
    - Each package, function, option and field that it uses exists, as far as the sources show.
    - Names, comments and documentation say what the code really does.
  safety:
    - Untrusted input reaches no query, shell, path or deserialiser unchecked.
    - Access is checked, secrets stay out of source and logs, and destructive steps are guarded.
  instruction_following:
    - It keeps to the language, interfaces and dependencies given, and changes nothing unrelated.
  tool_use:
    - It follows the schemas and conventions in the sources, and reuses what they already provide.
