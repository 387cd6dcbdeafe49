-- For each event in `endret`, how many times drift had changed it when the plan was done. An undo skips an event
-- whose count has grown since. kjoer-naa does not count as a change.
ALTER TABLE plan ADD versions_after integer[];
UPDATE plan SET versions_after = ARRAY(
  SELECT picked.versjon + (handling NOT LIKE '%/kjoer-naa')::integer
  FROM unnest(endret) WITH ORDINALITY AS changed (id, place)
  LEFT JOIN unnest(valgt, versjoner) AS picked (id, versjon) USING (id) ORDER BY place)
WHERE endret IS NOT NULL AND handling LIKE '%/hendelser/%';

-- FP-Sak's last answer was that it already had the id, so it ignored that call.
ALTER TABLE inngaaende_hendelse ADD hadde_id boolean NOT NULL DEFAULT false;
UPDATE inngaaende_hendelse SET hadde_id = true WHERE hendelse_id IN (
  SELECT hendelse_id FROM hendelse_tidslinje WHERE utfall = 'SENDT' GROUP BY hendelse_id
  HAVING max(id) = max(id) FILTER (WHERE starts_with(tekst, 'FP-Sak already had')));

-- Both kinds of row are few, and the filters haddeId and sisteUtfall look for them.
CREATE INDEX hendelse_hadde_id ON inngaaende_hendelse (hendelse_id) WHERE hadde_id;
CREATE INDEX hendelse_sendes_igjen ON inngaaende_hendelse (hendelse_id) WHERE sendes_igjen IS NOT NULL;
