-- The event that this correction was discarded along with. Reopening that event brings the correction back.
ALTER TABLE inngaaende_hendelse ADD discarded_with text COLLATE "C";

CREATE INDEX hendelse_waiting_for_successor ON inngaaende_hendelse (venter_paa_hendelse) WHERE venter_paa = 'ETTERFOELGER';

-- One person can have a thousand events. The rest lets a step read only the few that bear on it.
DROP INDEX hendelse_i_koe;
CREATE INDEX hendelse_in_line ON inngaaende_hendelse ((person_hasher[1]), type, mottatt, kafka_offset)
  WHERE venter_paa = 'ANNEN_HENDELSE';
CREATE INDEX hendelse_may_reach_fpsak ON inngaaende_hendelse USING gin (person_hasher) WITH (fastupdate = off)
  WHERE (aktoer_ider <> '{}' OR importert IS NOT NULL) AND utfall IS DISTINCT FROM 'INGEN_SAK';
-- Otherwise one event with many successors makes the planner read the whole table to find any event's successors.
ALTER TABLE inngaaende_hendelse ALTER tidligere_hendelse_id SET (n_distinct = -1);
