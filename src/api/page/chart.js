import { el, quiet, row, table } from './dom.js';

const TALLEST_REM = 7;

/** A kind keeps its colour from day to day. What went out is blue. */
const COLOURS = {
  SENDT: '#0056b4',
  VILLE_SENDT: '#56b4e9',
  INGEN_SAK: '#b9c0c8',
  ERSTATTET: '#009e73',
  ANNULLERT_FOER_SENDING: '#7b5ea7',
  UENDRET: '#cc79a7',
  IKKE_I_PDL: '#e69f00',
  IKKE_RELEVANT: '#6b737c',
  FORKASTET: '#b3261e',
  OPPRETTET: '#0056b4',
  GJENOPPRETTET: '#56b4e9',
  ENDRET: '#009e73',
  LUKKET: '#b9c0c8',
  BEH_SAK: '#7b5ea7',
  AVVIK: '#e69f00',
  PARKERT: '#b3261e',
};

function swatch(tag, kind, rem) {
  const element = el(tag);
  element.style.background = COLOURS[kind] ?? '#1c2024';
  if (rem) element.style.height = `max(2px, ${rem}rem)`;
  return element;
}

const totalOf = ({ utfall }) => Object.values(utfall).reduce((sum, count) => sum + count, 0);

/** A stacked bar for each day, and the same as a table. `hrefFor` may give the list behind one figure. */
export function chart(days, hrefFor) {
  const order = Object.keys(COLOURS);
  const kinds = [...new Set(days.flatMap(({ utfall }) => Object.keys(utfall)))].sort(
    (a, b) => order.indexOf(a) - order.indexOf(b),
  );
  if (kinds.length === 0) return quiet('Nothing has finished in these days.');
  const most = Math.max(...days.map(totalOf));

  const bar = (day) =>
    el(
      'div',
      {
        title: [day.dato, ...Object.entries(day.utfall).map(([kind, count]) => `${kind} ${count}`)].join(
          '\n',
        ),
      },
      totalOf(day) > 0 && String(totalOf(day)),
      kinds
        .toReversed()
        .map((kind) => day.utfall[kind] && swatch('div', kind, (day.utfall[kind] / most) * TALLEST_REM)),
      el('div', { className: 'day' }, day.dato.slice(8)),
    );
  const figure = ({ dato }, [kind, count]) =>
    el(hrefFor ? 'a' : 'span', { href: hrefFor?.(dato, kind) }, `${count} ${kind}`);
  const figures = table(days.toReversed().filter(totalOf), {
    Day: ({ dato }) => el('time', {}, dato),
    Utfall: (day) => row(Object.entries(day.utfall).map((entry) => figure(day, entry))),
  });
  return [
    el(
      'div',
      { className: 'chart', role: 'img', ariaLabel: 'A bar for each day. The figures follow' },
      days.map(bar),
    ),
    el(
      'div',
      { className: 'row legend' },
      kinds.map((kind) => el('span', {}, swatch('i', kind), kind)),
    ),
    el('details', {}, el('summary', {}, 'Figures by day'), figures),
  ];
}
