-- Two more types of event: 5 watch, whose `cluster` is -1, and 6 negative.
ALTER TABLE monitor_events ADD COLUMN detected_at INTEGER; -- NULL for those that were raised before it was kept
ALTER TABLE monitor_events ADD COLUMN watch TEXT NOT NULL DEFAULT '';

-- The documents behind an event, the most telling first.
CREATE TABLE monitor_event_documents (
    monitor INTEGER NOT NULL REFERENCES monitors (id) ON DELETE CASCADE,
    event INTEGER NOT NULL,
    sequences BLOB NOT NULL, -- 64-bit, little-endian
    UNIQUE (monitor, event)
) STRICT;

-- The later periods of spikes, which raise no event. They are kept so that no refit reports their documents again.
CREATE TABLE monitor_spike_periods (
    monitor INTEGER NOT NULL REFERENCES monitors (id) ON DELETE CASCADE,
    time INTEGER NOT NULL,
    cluster INTEGER NOT NULL,
    period INTEGER NOT NULL,
    sequences BLOB NOT NULL,
    UNIQUE (monitor, time, cluster)
) STRICT;
