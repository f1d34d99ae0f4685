CREATE TABLE webhooks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    monitor INTEGER NOT NULL REFERENCES monitors (id) ON DELETE CASCADE,
    position INTEGER NOT NULL, -- in the monitor's list
    url TEXT NOT NULL,
    signing_key TEXT NOT NULL,
    format INTEGER NOT NULL, -- 0 json, 1 slack
    types INTEGER NOT NULL, -- a bit for each type of event that it takes
    skipped INTEGER NOT NULL DEFAULT 0 -- events that were old when they were raised
) STRICT;

CREATE INDEX webhooks_by_monitor ON webhooks (monitor, position);

-- The events that are not yet in a delivery.
CREATE TABLE webhook_queue (
    webhook INTEGER NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    event INTEGER NOT NULL,
    PRIMARY KEY (webhook, event)
) STRICT, WITHOUT ROWID;

-- An event is queued by the commit that stores it, so its age is judged then, and no outage makes it too old.
CREATE TRIGGER webhooks_queue_event AFTER INSERT ON monitor_events
BEGIN
    INSERT INTO webhook_queue SELECT id, new.id FROM webhooks
    WHERE monitor = new.monitor AND types >> new.type & 1 AND new.time > 1000 * unixepoch('now', '-1 day');
    UPDATE webhooks SET skipped = skipped + 1
    WHERE monitor = new.monitor AND types >> new.type & 1
        AND NOT EXISTS (SELECT 1 FROM webhook_queue WHERE webhook = webhooks.id AND event = new.id);
END;

-- A message is made anew for each attempt, so that nothing of a document is kept here.
CREATE TABLE webhook_deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook INTEGER NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    message TEXT NOT NULL DEFAULT ('msg_' || lower(hex(randomblob(16)))), -- its webhook-id
    events TEXT NOT NULL, -- JSON: their ids; none in a test
    created_at INTEGER NOT NULL,
    state INTEGER NOT NULL DEFAULT 0, -- 0 pending, 1 delivered, 2 failed
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL, -- the next attempt
    attempted_at INTEGER NOT NULL DEFAULT 0, -- this and the rest are of the last one
    status INTEGER NOT NULL DEFAULT 0, -- the receiver's, or 0
    error TEXT
) STRICT;

CREATE INDEX deliveries_by_webhook ON webhook_deliveries (webhook, id);
CREATE INDEX deliveries_pending ON webhook_deliveries (webhook) WHERE state = 0;
