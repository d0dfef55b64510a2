name: tracejury
required_surfaces: [sdk, kernel, otlp, sql, eval, redteam, artifact, trials, gate, history, session, hook, pages]
min_surface_coverage: 100
