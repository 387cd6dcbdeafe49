-- skygge: it was last started with SHADOW=true. etter_skygge: it has gone live since, and has not taken over yet.
ALTER TABLE flyt
  ADD skygge boolean NOT NULL DEFAULT false,
  ADD etter_skygge boolean NOT NULL DEFAULT false;

ALTER TABLE inngaaende_hendelse
  -- This service has itself begun a call to deliver it. A shadow's guess and an import also set mulig_sendt.
  ADD egen_sending boolean NOT NULL DEFAULT false,
  -- Every aktør that it may have been delivered for.
  ADD meldt_til text[] NOT NULL DEFAULT '{}',
  -- When an import last changed it, and what fp-mottak then said of it.
  ADD importert timestamptz,
  ADD importert_som text,
  -- An import has changed when it is due, and its workflow has not been told.
  ADD skal_vekkes boolean NOT NULL DEFAULT false;
UPDATE inngaaende_hendelse SET egen_sending = true, meldt_til = aktoer_ider WHERE mulig_sendt;
CREATE INDEX hendelse_skal_vekkes ON inngaaende_hendelse (hendelse_id) WHERE skal_vekkes;

-- arbeidsflyt has begun a write to Oppgave. Its timelines do not last long enough to tell.
ALTER TABLE flyt ADD har_skrevet boolean NOT NULL DEFAULT false;
UPDATE flyt SET har_skrevet = navn = 'arbeidsflyt' AND EXISTS (
  SELECT FROM journalpost_tidslinje WHERE hva IN ('OPPRETTET', 'GJENOPPRETTET', 'ENDRET', 'LUKKET', 'BEH_SAK'));

ALTER TABLE innboks
  -- What a shadow would have written. The message then has the status AVVIK, and stays until nothing is left to write.
  ADD skrivinger jsonb,
  -- A shadow found that the old application had done all that the message called for.
  ADD enig boolean NOT NULL DEFAULT false;
CREATE INDEX innboks_enig ON innboks (mottaker) WHERE enig;
CREATE INDEX ON journalpost_tidslinje (tidspunkt) INCLUDE (hva);
