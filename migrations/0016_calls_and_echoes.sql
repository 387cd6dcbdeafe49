-- When the last call that any replica has been promised may leave, for each service with a rate limit.
-- Unlogged, so that taking a turn does not wait for the disk. A crash forgets only the next few seconds.
CREATE UNLOGGED TABLE rate_limit (
  service text PRIMARY KEY,
  last_turn timestamptz NOT NULL
);

-- This service's writes to Oppgave, by which intake knows the events that only tell of those.
-- Unlogged too: an event that is not recognised is handled like any other, and changes nothing.
CREATE UNLOGGED TABLE own_write (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  began timestamptz NOT NULL DEFAULT clock_timestamp(),
  -- What Oppgave answered. Both are null while the write is under way.
  oppgave_id bigint,
  versjon integer
);
CREATE INDEX ON own_write (oppgave_id, versjon);

-- The waiting messages about one oppgave.
CREATE INDEX ON innboks ((melding->>'oppgaveId')) WHERE status <> 'FERDIG';
