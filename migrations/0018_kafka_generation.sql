-- How many times the position has gone back because Kafka had replaced records. Each commit carries this number,
-- so that a commit from before is not mistaken for a sign that the database has been restored.
ALTER TABLE kafka_posisjon ADD generation integer NOT NULL DEFAULT 0;
