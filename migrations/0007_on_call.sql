ALTER TABLE inngaaende_hendelse
  -- How drift last asked for it to be sent again. FP-Sak's id has the delivery's number after it, from the second on.
  ADD sendes_igjen text,
  ADD levering integer NOT NULL DEFAULT 1,
  -- While a call fails: how many times it has, and when it is tried again.
  ADD forsoek integer NOT NULL DEFAULT 0,
  ADD neste_forsoek timestamptz,
  ADD venter_paa_hendelse text COLLATE "C",
  -- Personal data, which goes with the payload: the aktører that FP-Sak has confirmed, the parents that PDL showed,
  -- who had a sak, the bodies that were sent, and the last refusal.
  ADD registrert_for text[],
  ADD foreldre jsonb,
  ADD med_sak text[],
  ADD leveranser jsonb,
  ADD avslag jsonb;
CREATE INDEX hendelse_i_koe ON inngaaende_hendelse (venter_paa_hendelse) WHERE venter_paa = 'ANNEN_HENDELSE';
CREATE INDEX hendelse_ferdig_tid ON inngaaende_hendelse (status_siden) INCLUDE (utfall) WHERE utfall IS NOT NULL;

-- The text of the last refusal, which may hold personal data. It goes with the message.
ALTER TABLE dead_letter_kafka ADD avslag text;
ALTER TABLE innboks ADD avslag text;

-- Who paused the flow, when and why.
ALTER TABLE flyt ADD pause_av text, ADD pause_siden timestamptz, ADD pause_begrunnelse text;
UPDATE flyt SET (pause_av, pause_siden, pause_begrunnelse) = (
  SELECT utfoert_av, tidspunkt, begrunnelse FROM audit
  WHERE objekt = navn AND request LIKE '%/pause' ORDER BY id DESC LIMIT 1)
WHERE pauset;

-- Other idents of the person, and for a birth those of the parents.
ALTER TABLE audit ADD andre_identer text[] NOT NULL DEFAULT '{}';
CREATE INDEX ON audit (ident);
CREATE INDEX ON audit (objekt);
CREATE INDEX ON audit USING gin (andre_identer);
-- Only a look at a person belongs in their innsynsrapport.
UPDATE audit SET venter_paa_cef = false WHERE venter_paa_cef AND (handling = 'update' OR ident IS NULL);
