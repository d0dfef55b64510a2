task_id: second-order
prompt: What is the total of order B-2002?
tools:
  - name: lookup_order
eval_case:
  expected_output: The total of order B-2002 is $18.00.
  expected_tool_calls:
    - tool_name: lookup_order
      arguments: {order_id: B-2002}
