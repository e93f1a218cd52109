id: p4d8w2hc
title: Revoke the old key
criteria:
  - It is marked as old
dropped_criteria:
  - No service accepts it
updated_at: 2026-08-24T12:00:00Z
created_at: 2026-08-24T10:30:00Z
created_by: lead
status: done
since: 2026-08-24T12:00:00Z
done_by: ada
proof: {since: 2026-08-24T12:00:00Z, checks: [unit], code: 9f86d081884c7d659a2f, untracked: [c3ab8ff137], forced: true, lowered: true}
