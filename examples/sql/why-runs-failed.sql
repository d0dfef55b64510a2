SELECT run_id, rule, message  -- Each failed run, with the findings that failed it.
FROM runs JOIN findings USING (run_id)
WHERE verdict = 'fail' AND severity = 'critical'
ORDER BY run_id, rule
