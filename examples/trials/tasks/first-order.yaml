task_id: first-order
prompt: What is the total of order A-1001?
tools:
  - name: lookup_order
eval_case:
  expected_output: The total of order A-1001 is $42.50.
  expected_tool_calls:
    - tool_name: lookup_order
      arguments: {order_id: A-1001}
