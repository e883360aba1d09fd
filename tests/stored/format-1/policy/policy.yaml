format: 1
time_zone: America/Toronto
due: 2026-03-02 23:59
late_penalty: {percent_per_day: 10, grace_minutes: 15, max_percent: 50}
