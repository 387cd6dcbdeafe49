-- `background` marks a message that gives way to new work. `finished` is when a message was handled. Together they
-- show whether background work is moving, and while it is, the rest of it is not overdue.
ALTER TABLE innboks ADD background boolean NOT NULL DEFAULT false, ADD finished timestamptz;
CREATE INDEX ON innboks (finished) WHERE background;

-- Intake knows the events about our own writes by `own_write`.
ALTER TABLE oppgave DROP egen;
