-- What the event was left waiting for by the change that a line tells of, so that no code has to read the line's text.
-- Of the lines that are stored already, only the waits for PDL are filled in. The text of each began with that name.
ALTER TABLE hendelse_tidslinje ADD venter_paa text;
UPDATE hendelse_tidslinje SET venter_paa = 'PDL' WHERE hva = 'VENTER' AND tekst LIKE 'PDL %';

-- These rows listed the types of event that a release kept, and nothing reads them any more.
DELETE FROM oppsett WHERE starts_with(navn, 'TYPE_');
