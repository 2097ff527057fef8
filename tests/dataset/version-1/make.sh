#!/usr/bin/env bash
# How the folder beside this was made. It stands for a dataset that users hold, so never remake it.
set -euo pipefail

ewah build - -o shop --parts 6 --id user --tags interests <<'END'
user,city,age,interests
1001,Oslo,31,golf;jazz
1002,Bergen,,jazz
1003,Oslo,45,
1004,Lima,,golf
Ada@Example.org,,28,jazz
a-12,Oslo,,
END
ewah update shop - --events time <<'END'
user,time,amount
1001,2026-03-01T09:30:00Z,19.99
1001,2026-03-02T10:00:00Z,5.01
ada@example.org,2026-03-02T11:00:00Z,
END
ewah vacuum shop
ewah tag shop vip --where 'age > 40'
