-- Two more types of event: 5 watch, whose `cluster` is -1, and 6 negative.
ALTER TABLE monitor_events ADD COLUMN detected_at INTEGER; -- NULL for those that were raised before it was kept
ALTER TABLE monitor_events ADD COLUMN watch TEXT NOT NULL DEFAULT '';
