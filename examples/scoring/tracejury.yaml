scorers: [checks.py:no_promises]
weights: {faithfulness: 40, no_promises: 5}
thresholds: {pass: 90, faithfulness: 0.9}
limits: {tool_calls: 10}
