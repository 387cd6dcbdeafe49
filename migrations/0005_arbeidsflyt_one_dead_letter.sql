-- A failed message lives in dead_letter_kafka alone. Its row in innboks becomes FERDIG, as a receipt.
-- Replicas of 0.1.0 need the columns that are dropped here, so they can no longer take, park or store a message.

-- Whether trying again can help, also after the replays are used up.
ALTER TABLE dead_letter_kafka ADD COLUMN retryable boolean NOT NULL DEFAULT false;
-- Set on a row that asks for a replay. The message itself is read from the dead letter.
ALTER TABLE innboks ADD COLUMN dead_letter_id bigint UNIQUE REFERENCES dead_letter_kafka ON DELETE CASCADE;

CREATE TEMPORARY TABLE in_both ON COMMIT DROP AS
SELECT d.id AS dead_letter_id, i.id, i.mottaker, i.melding, i.mottatt, i.status, i.avbrudd
FROM dead_letter_kafka d JOIN innboks i USING (topic_name, kafka_partition, kafka_offset, kafka_timestamp)
WHERE d.flyt = 'arbeidsflyt' AND i.status <> 'FERDIG';

UPDATE dead_letter_kafka d SET message_key = b.mottaker, retryable = b.avbrudd
FROM in_both b WHERE d.id = b.dead_letter_id;

-- A parked row without a dead letter was given up by deleting that.
UPDATE innboks SET status = 'FERDIG', payload = NULL, melding = NULL, siste_feil = NULL
WHERE status = 'PARKERT' OR id IN (SELECT id FROM in_both);

-- Replays that were under way stay in line.
INSERT INTO innboks (mottaker, melding, mottatt, status, dead_letter_id)
SELECT mottaker, melding, mottatt, status, dead_letter_id FROM in_both WHERE status <> 'PARKERT' ORDER BY id;

ALTER TABLE innboks DROP COLUMN omspill, DROP COLUMN avbrudd;

-- The work that Oppgave refused is kept for each oppgave.
UPDATE journalpost_tilstand SET tilstand = (tilstand - 'avvist') || jsonb_build_object(
  'gjenstaarFor',
  (SELECT coalesce(jsonb_object_agg(id, (tilstand #> '{avvist,gjenstaar}') || '{"avvist": true}'), '{}')
   FROM jsonb_array_elements_text(tilstand #> '{avvist,oppgaver}') id))
WHERE tilstand ? 'avvist';

-- A transfer lifts fagpost's stop and not drift's. Only the timeline told them apart.
UPDATE journalpost_tilstand t SET tilstand = tilstand || '{"stoppetAvFagpost": true}'
WHERE tilstand->'stoppet' = 'true' AND 'MERKNAD' = (
  SELECT hva FROM journalpost_tidslinje
  WHERE journalpost_id = t.journalpost_id AND (hva = 'STOPP' OR tekst LIKE 'Stopped, since fagpost%')
  ORDER BY id DESC LIMIT 1);

-- A pass that 0.1.0 has under way must fail, and leave its messages, rather than store a refusal that nobody reads.
ALTER TABLE journalpost_tilstand ADD CONSTRAINT refusals_are_per_oppgave CHECK (NOT tilstand ? 'avvist');

-- Who is telling a sak of a journalføring. It expires, so that a replica that dies holds up nobody for long.
CREATE TABLE sak_lease (
  sak text PRIMARY KEY,
  journalpost_id text NOT NULL,
  expires timestamptz NOT NULL
);
