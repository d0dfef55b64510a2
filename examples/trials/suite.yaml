name: orders
cases:
  - task: tasks/first-order.yaml
  - task: tasks/second-order.yaml
