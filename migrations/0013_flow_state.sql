-- A flow's state becomes a mode, its pauses and its watermarks. src/domain/flow-state.ts says what each means.

CREATE TABLE flyt_pause (
  flyt text NOT NULL REFERENCES flyt ON DELETE CASCADE,
  -- The order in which the pauses began.
  place integer NOT NULL,
  cause text NOT NULL CHECK (cause IN ('DRIFT', 'START_PAUSED', 'SHADOW', 'IMPORT', 'RESTORE')),
  -- Null only for a pause of 0.1.0 that the audit log does not tell of.
  since timestamptz,
  paused_by text,
  reason text,
  PRIMARY KEY (flyt, place)
);

CREATE TABLE flyt_watermark (
  flyt text NOT NULL REFERENCES flyt ON DELETE CASCADE,
  name text NOT NULL,
  instant timestamptz NOT NULL,
  PRIMARY KEY (flyt, name)
);

-- A later pause took the place of a restore's, and left only this flag of it.
INSERT INTO flyt_pause
SELECT navn, 0, 'RESTORE', least(spolt_tilbake, pause_siden - interval '1 ms'), 'RESTORE',
  'The database was behind Kafka, as after a restore. What drift did since the backup is lost.'
FROM flyt WHERE etter_tilbakespoling AND pause_av IS DISTINCT FROM 'RESTORE';

INSERT INTO flyt_pause
SELECT navn, 1,
  CASE WHEN pause_av IN ('START_PAUSED', 'SHADOW', 'RESTORE') THEN pause_av
    WHEN pause_av = 'hendelsesflyt import' THEN 'IMPORT' ELSE 'DRIFT' END,
  pause_siden, pause_av, pause_begrunnelse
FROM flyt WHERE pauset;

INSERT INTO flyt_watermark
SELECT navn, name, instant FROM flyt, LATERAL (
  VALUES ('unknownUntil', foerst_konsumert), ('restored', spolt_tilbake),
    -- Earlier releases did not keep the time of the first write, and only its existence is used.
    ('firstWrite', CASE WHEN har_skrevet THEN now() END),
    ('firstStart', (SELECT min(foerst_startet) FROM kafka_gruppe WHERE gruppe LIKE '%-' || navn)),
    ('firstStartWithSoknader', (SELECT verdi::timestamptz FROM oppsett
      WHERE oppsett.navn = 'FOERSTE_START_MED_BEHANDLING' AND flyt.navn = 'arbeidsflyt'))
  UNION ALL
  SELECT 'firstStartInGroup:' || gruppe, foerst_startet FROM kafka_gruppe WHERE gruppe LIKE '%-' || navn
) AS watermark (name, instant) WHERE instant IS NOT NULL;

DELETE FROM oppsett WHERE navn = 'FOERSTE_START_MED_BEHANDLING';
DROP TABLE kafka_gruppe;

ALTER TABLE flyt ADD mode text CHECK (mode IN ('LIVE', 'SHADOW', 'AWAITING_TAKE_OVER'));
UPDATE flyt SET mode = CASE WHEN skygge THEN 'SHADOW' WHEN etter_skygge THEN 'AWAITING_TAKE_OVER' ELSE 'LIVE' END;
ALTER TABLE flyt ALTER mode SET NOT NULL,
  DROP pauset, DROP pause_av, DROP pause_siden, DROP pause_begrunnelse, DROP skygge, DROP etter_skygge,
  DROP har_skrevet, DROP etter_tilbakespoling, DROP foerst_konsumert, DROP spolt_tilbake;

-- One row for each flow, for the queries that read its state together with its work.
CREATE VIEW flyt_state AS
SELECT navn, mode, pauses.*, watermarks.* FROM flyt,
  LATERAL (
    SELECT count(*) > 0 AS paused, count(*) FILTER (WHERE cause = 'RESTORE') > 0 AS paused_by_restore
    FROM flyt_pause WHERE flyt_pause.flyt = navn
  ) pauses,
  LATERAL (
    SELECT max(instant) FILTER (WHERE name = 'unknownUntil') AS unknown_until,
      max(instant) FILTER (WHERE name = 'restored') AS restored,
      max(instant) FILTER (WHERE name = 'firstStart') AS first_start
    FROM flyt_watermark WHERE flyt_watermark.flyt = navn
  ) watermarks;

-- When the call in siste_feil last failed, so that the page can tell an outage from a backoff that is left of one.
ALTER TABLE inngaaende_hendelse ADD last_failed timestamptz;
ALTER TABLE innboks ADD last_failed timestamptz;
