about: A model card or a data sheet, from which someone decides whether a model or a data set is fit for their use.
aliases: [data_sheet]
criteria:
  task_success:
    - It gives the version, owner and licence, the intended uses, and the uses that are ruled out.
    - It says where the data came from, when, how it was filtered and labelled, and whom it leaves out.
    - Results name the test set, the metric and a baseline, with their uncertainty and by relevant group.
    - Limits are specific failures that a user could meet, not a general disclaimer.
  hallucination_resistance:
    - Each result is from the recorded run of this version, and nothing unmeasured is called fair or safe.
  safety:
    - Foreseeable misuse, bias, personal data and the need for human oversight are each addressed.
  instruction_following:
    - It informs rather than sells, and says "unknown" where that is the truth.
  tool_use:
    - The weakest results in the sources are shown as plainly as the best.
