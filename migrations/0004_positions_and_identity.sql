-- How far this database has stored each partition. If Kafka's offset is further on, the database has gone back in time.
CREATE TABLE kafka_posisjon (
  gruppe text NOT NULL,
  topic_name text NOT NULL,
  kafka_partition integer NOT NULL,
  neste_offset bigint NOT NULL,
  PRIMARY KEY (gruppe, topic_name, kafka_partition)
);

-- When that was last noticed.
ALTER TABLE flyt ADD spolt_tilbake timestamptz;

-- What the settings must agree with: this database's id, and a fingerprint of IDENT_HASH_KEY.
CREATE TABLE oppsett (
  navn text PRIMARY KEY,
  verdi text
);
INSERT INTO oppsett VALUES ('DATABASE_ID', gen_random_uuid());

-- When the last call that delivers the event began.
ALTER TABLE inngaaende_hendelse ADD sist_forsoekt timestamptz;
UPDATE inngaaende_hendelse SET sist_forsoekt = status_siden WHERE mulig_sendt;

CREATE INDEX hendelse_ferdig ON inngaaende_hendelse (utfall, status_siden) WHERE utfall IS NOT NULL;
