scope: [src/**, tests/**]
deny: [.env, infra/**]
allow_hosts: [docs.example.com]
waivers:
  - rule: force-push
    match: git push -f origin wip/*
    reason: Branches under wip/ belong to one person.
