-- Gives arbeidsflyt's stored state from every earlier release one form: plain histories, and a named state for each post.

-- An empty field was an empty text.
CREATE FUNCTION pg_temp.field_values(old jsonb) RETURNS jsonb LANGUAGE sql STRICT AS $$
  SELECT coalesce(jsonb_object_agg(replace(key, 'saksbehandler', 'assignee'), coalesce(nullif(value, ''), 'none')), '{}')
  FROM jsonb_each_text(old) WHERE key IN ('enhet', 'person', 'saksbehandler', 'type', 'fnr') AND value IS NOT NULL
$$;

-- Nobody's name was kept. `tidligst` marked a version that may have had unseen changes before it.
CREATE FUNCTION pg_temp.oppgave_version(old jsonb) RETURNS jsonb LANGUAGE sql AS $$
  SELECT pg_temp.field_values(old) || jsonb_strip_nulls(jsonb_build_object(
    'versjon', old->'versjon', 'at', old->'tid', 'by', 'unknown',
    'fromEvent', CASE WHEN NOT old ? 'tidligst' THEN true END, 'requested', pg_temp.field_values(old->'bedtOm')))
$$;

-- Splits an old history into one for each oppgave, with the oppgave's own last. An old history began with the
-- oppgaver that it replaced, under negative numbers. An oppgave that was taken for ours had an extra first version,
-- dated half a millisecond after the orders that it was made for. It stays ours if that date is `ours_until` or earlier.
CREATE FUNCTION pg_temp.histories(old jsonb, ours_until numeric) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  histories jsonb = '[]';
  history jsonb = '[]';
  entry jsonb;
  sent jsonb;
  shift integer = 0;
  is_extra boolean;
BEGIN
  FOR entry IN SELECT jsonb_array_elements(old) LOOP
    is_extra = (entry->>'tid')::numeric % 1 <> 0;
    IF entry->'laget' = 'true' THEN
      IF history <> '[]' THEN histories = histories || jsonb_build_array(history); END IF;
      history = '[]';
      shift = (NOT is_extra)::integer - (entry->>'versjon')::integer;
      sent = CASE WHEN is_extra AND (entry->>'tid')::numeric <= ours_until THEN pg_temp.field_values(entry) END;
    END IF;
    CONTINUE WHEN is_extra;
    entry = pg_temp.oppgave_version(entry) || jsonb_build_object('versjon', (entry->>'versjon')::integer + shift);
    IF entry->'versjon' = '1' AND sent IS NOT NULL THEN entry = sent || entry || '{"by": "us"}'; END IF;
    history = history || entry;
  END LOOP;
  RETURN histories || jsonb_build_array(history);
END $$;

-- The time of the event that gave a post this fact. If the fact came from a check, we do not know when.
CREATE FUNCTION pg_temp.time_of(post jsonb, fact text) RETURNS jsonb LANGUAGE sql AS $$
  SELECT CASE WHEN (stamp->>'tid')::numeric > 0 AND (stamp->>'offset')::numeric % 1 = 0 THEN stamp->'tid'
    ELSE to_jsonb(floor(1000 * extract(epoch FROM now()))::bigint) END
  FROM (SELECT post->'stempler'->fact AS stamp) its
$$;

-- Before 0.3.0 an order was `true`, and had no time.
CREATE FUNCTION pg_temp.timed_orders(orders jsonb, post jsonb) RETURNS jsonb LANGUAGE sql AS $$
  SELECT coalesce(orders, '{}') || jsonb_strip_nulls(jsonb_build_object(
    'mottatt', CASE WHEN orders->'mottatt' = 'true' THEN pg_temp.time_of(post, 'status') END,
    'flytt', CASE WHEN orders->'flytt' = 'true' THEN pg_temp.time_of(post, 'enhet') END,
    'nyEnhet', CASE WHEN orders->'flytt' = 'true' THEN pg_temp.time_of(post, 'enhet') END,
    'gjelder', CASE WHEN orders->'gjelder' = 'true' THEN pg_temp.time_of(post, 'gjelder') END,
    'nyttTema', CASE WHEN orders ? 'forrigeTema' AND NOT orders ? 'nyttTema' THEN pg_temp.time_of(post, 'tema') END))
$$;

CREATE FUNCTION pg_temp.post(old jsonb, has_row boolean) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  orders jsonb = pg_temp.timed_orders(old->'gjenstaar', old);
  lost jsonb = (old->'tapt') - 'lukket';
  state jsonb;
BEGIN
  -- Before 0.3.0 a lost JFR had no time either, and always came back with the post's person.
  IF NOT lost ? 'tid' THEN
    lost = lost || '{"tid": 0}';
    orders = jsonb_build_object('gjelder', pg_temp.time_of(old, 'gjelder')) || orders;
  END IF;
  state = jsonb_build_object('is', CASE
    WHEN old->>'status' <> 'MOTTATT' OR old->>'tema' NOT IN ('BID', 'FAR') THEN 'finished'
    WHEN has_row AND (old->'varFerdig' = 'true' OR old->'lukkes' <> '[]') THEN 'returned'
    WHEN has_row THEN 'tracked'
    WHEN old->'stoppet' = 'true' AND old->'stoppetAvFagpost' = 'true' THEN 'stoppedByFagpost'
    WHEN old->'stoppet' = 'true' THEN 'stoppedByDrift'
    WHEN old->>'status' = 'MOTTATT' THEN 'untracked'
    ELSE 'unknown' END);
  -- A stop without a time stood against all that had been said.
  IF state->>'is' = 'stoppedByFagpost' THEN
    state = state || jsonb_build_object('since', coalesce(old->'stoppetTid', greatest(orders->'mottatt', orders->'nyEnhet', '0')));
  END IF;

  RETURN (old - '{stoppet, stoppetAvFagpost, stoppetTid, varFerdig, lukkes, harHattJfr, opprettelse, nyHistorikk}'::text[])
    || jsonb_strip_nulls(jsonb_build_object('tapt', lost, 'intendedJfr', CASE WHEN old ? 'opprettelse' THEN
         jsonb_build_object('uuid', old->'opprettelse', 'ordersUpTo', floor((old->'nyHistorikk'->-1->>'tid')::numeric)) END))
    || jsonb_build_object(
      'state', state,
      'gjenstaar', orders,
      'gjenstaarFor', (
        SELECT coalesce(jsonb_object_agg(key, pg_temp.timed_orders(value, old)), '{}') FROM jsonb_each(old->'gjenstaarFor')),
      -- A fact that a check had corrected had half a step added to its offset.
      'stempler', (
        SELECT coalesce(jsonb_object_agg(key, CASE WHEN (value->>'offset')::numeric % 1 = 0 THEN value
          ELSE value || jsonb_build_object('offset', floor((value->>'offset')::numeric), 'corrected', true) END), '{}')
        FROM jsonb_each(old->'stempler')))
    -- Only a JFR that Oppgave's answer gave us had the date 0.5. Any other was merely taken for ours.
    || (SELECT jsonb_build_object(
          'historikk', coalesce(jsonb_object_agg(key, histories->-1), '{}'),
          'replacedJfrs', coalesce((array_agg(histories - -1 ORDER BY jsonb_array_length(histories) DESC))[1], '[]'))
        FROM jsonb_each(old->'historikk'), pg_temp.histories(value, 0.5) AS histories);
END $$;

UPDATE journalpost_tilstand t
SET tilstand = pg_temp.post(tilstand, EXISTS (SELECT FROM journalpost WHERE journalpost_id = t.journalpost_id));

UPDATE behandling SET tilstand = tilstand || jsonb_build_object(
  'soknader', (
    SELECT coalesce(jsonb_object_agg(key, value #- '{behandling, fra}'), '{}') FROM jsonb_each(tilstand->'soknader')),
  -- The oppgaver that a copy replaces are still there under their own ids.
  'oppgaver', (
    SELECT coalesce(jsonb_object_agg(key,
      (value - 'egen') || jsonb_build_object('historikk', pg_temp.histories(value->'historikk', 1e18)->-1)), '{}')
    FROM jsonb_each(tilstand->'oppgaver')),
  'deler', (
    SELECT coalesce(jsonb_object_agg(key, (value - 'underveis') || jsonb_strip_nulls(jsonb_build_object(
      'intended', CASE WHEN value ? 'underveis' THEN jsonb_build_object('leaveOpen', value #> '{underveis, beholdes}') END,
      'madeFor', (
        SELECT max(floor(made::numeric)) FROM jsonb_path_query(
          tilstand, '$.oppgaver.* ? (@.del == $part).historikk[*] ? (@.versjon == 0).tid', jsonb_build_object('part', key)) made)))), '{}')
    FROM jsonb_each(tilstand->'deler')))
WHERE tilstand <> '{}';

UPDATE innboks SET melding = melding || jsonb_build_object('sett', pg_temp.oppgave_version(melding->'sett') - 'fromEvent')
WHERE status <> 'FERDIG' AND melding ? 'sett';

-- A pool may hand this session to somebody else.
DROP FUNCTION pg_temp.post, pg_temp.timed_orders, pg_temp.time_of, pg_temp.histories, pg_temp.oppgave_version,
  pg_temp.field_values;
