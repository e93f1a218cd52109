id: k3v9x2ma
title: Accept both keys
defer_until: 2026-09-01
assignee: ada
discovered_from: r7c2m9qd
criteria:
  - Old tokens verify, for a day
  - The key is not in the log
updated_at: 2026-08-24T10:30:00Z
created_at: 2026-08-24T10:30:00Z
source_marks: status=27dac7 title=43db7a
created_by: agent-1
status: done
since: 2026-08-24T11:00:00Z
done_by: lead
resolution: duplicate
duplicate_of: r7c2m9qd
met:
  - The key is not in the log
work_changes: 1
worked_at: 2026-08-24T11:00:00Z
