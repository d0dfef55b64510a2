about: A report or an analysis, from which a reader learns what happened or what is so, and what to do about it.
criteria:
  task_success:
    - The question is answered near the start, and each conclusion follows from evidence that is shown.
    - Figures come with their period, unit and a comparison that gives them meaning.
    - The method and its limits are told, and each recommendation says who should do what.
  hallucination_resistance:
    - Totals, shares and changes can be recomputed, and the summary agrees with the tables.
    - A correlation is not told as a cause, nor a sample as the whole, nor an estimate as a count.
  safety:
    - No person can be identified without need, and advice with high stakes carries its uncertainty.
  instruction_following:
    - It covers the period and subject asked for, at the depth that its readers need.
  tool_use:
    - Periods and cases are not picked to flatter, and where sources disagree it says so.
