import type { VNode } from 'preact';
import type { DailyUtfallCountsJson } from '../types';
import { formatNumber } from '../words';
import { renderAsLines, MutedText } from './basics';
import { type TableLayout, ItemTable } from './table';

const TALLEST_REM = 7;

/** A kind keeps its colour from day to day. What went out is blue. */
const KINDS: Record<string, [name: string, colour: string]> = {
  SENDT: ['Sent', '#2a72d4'],
  VILLE_SENDT: ['A shadow would have sent', '#56b4e9'],
  INGEN_SAK: ['No sak', '#b9c0c8'],
  ERSTATTET: ['Replaced', '#2b3440'],
  ANNULLERT_FOER_SENDING: ['Annulled before sending', '#7b5ea7'],
  UENDRET: ['Unchanged', '#cc79a7'],
  IKKE_I_PDL: ['Not in PDL', '#e69f00'],
  IKKE_RELEVANT: ['Not relevant', '#6b737c'],
  FORKASTET: ['Discarded', '#c9372c'],
  IKKE_SENDT: ['Not sent by fp-mottak', '#8c6d46'],
  OPPRETTET: ['Created', '#2a72d4'],
  GJENOPPRETTET: ['Created again', '#56b4e9'],
  ENDRET: ['Changed', '#009e73'],
  LUKKET: ['Closed', '#b9c0c8'],
  BEH_SAK: ['BEH_SAK created', '#7b5ea7'],
  SOKNADSOPPGAVE: ['Søknadsoppgave created', '#cc79a7'],
  AVVIK: ['Difference', '#e69f00'],
  PARKERT: ['Parked', '#c9372c'],
};

const nameOf = (kind: string): string => KINDS[kind]?.[0] ?? kind;
const colourOf = (kind: string): string => KINDS[kind]?.[1] ?? 'var(--text)';
const totalOf = ({ utfall }: DailyUtfallCountsJson): number =>
  Object.values(utfall).reduce((sum, number) => sum + number, 0);
const inWords = ([kind, number]: [string, number]): string => `${nameOf(kind)}: ${formatNumber(number)}`;
const short = (number: number): string =>
  number < 1000 ? String(number) : `${(number / 1000).toFixed(number < 9950 ? 1 : 0)}k`;

interface ChartProps {
  days: DailyUtfallCountsJson[];
  /** The list behind one figure. */
  hrefFor?: (dato: string, kind: string) => string;
}

/** A stacked bar for each day, and the same as a table. */
export function DailyUtfallChart({ days, hrefFor }: ChartProps): VNode {
  const present = new Set(days.flatMap(({ utfall }) => Object.keys(utfall)));
  const kinds = [...new Set([...Object.keys(KINDS), ...present])].filter((kind) => present.has(kind));
  if (kinds.length === 0) return <MutedText>Nothing has finished in these days.</MutedText>;
  const most = Math.max(...days.map(totalOf));

  const segment = (kind: string, number = 0): VNode | false =>
    number > 0 && (
      <div style={{ background: colourOf(kind), height: `max(2px, ${(number / most) * TALLEST_REM}rem)` }} />
    );
  const figures: TableLayout<DailyUtfallCountsJson> = {
    keyOf: ({ dato }) => dato,
    columns: {
      Day: ({ dato }) => <time>{dato}</time>,
      Figures: ({ dato, utfall }) =>
        renderAsLines(
          Object.entries(utfall).map((entry) =>
            hrefFor ? <a href={hrefFor(dato, entry[0])}>{inWords(entry)}</a> : inWords(entry),
          ),
        ),
    },
  };
  return (
    <>
      <div class="chart" role="img" aria-label="A bar for each day. The figures follow">
        {days.map((day) => (
          <div title={[day.dato, ...Object.entries(day.utfall).map(inWords)].join('\n')}>
            {totalOf(day) > 0 && short(totalOf(day))}
            {kinds.toReversed().map((kind) => segment(kind, day.utfall[kind]))}
            <div class="day">{day.dato.slice(8)}</div>
          </div>
        ))}
      </div>
      <div class="row legend">
        {kinds.map((kind) => (
          <span>
            <i style={{ background: colourOf(kind) }} />
            {nameOf(kind)}
          </span>
        ))}
      </div>
      <details>
        <summary>Figures by day</summary>
        <ItemTable items={days.toReversed().filter(totalOf)} listing={figures} />
      </details>
    </>
  );
}
