import type { Config } from '../config';
import { type HendelseType, HENDELSETYPER, type Utfall } from '../domain/abonnent/hendelse';
import type { Par, Periode, Skjebne } from './rules/import';
import { type Dom, type Forskjell, FORSKJELLER, kjentSlag, sammenlign } from './rules/compare';
import { osloTid } from '../domain/dato';
import { backgroundOf, ourPeriod, pairs, type Staged } from './store/export';
import type { Sql } from '../store/database';
import { print } from '../commands/command';
import { withExport } from './command';

const COLUMNS: Record<Dom, string> = {
  ENIGE: 'agree',
  UAVGJORT: 'undecided',
  SENDING: 'sending',
  AKTOERER: 'aktører',
  DATO: 'date',
};

interface Difference {
  hendelseId: string;
  type: HendelseType;
  endringstype: string;
  forskjell: Forskjell;
  fpMottak: Skjebne | null;
  utfall: Utfall | null;
  grunn: string;
  /** The known, intended kind that it is of. */
  kjent: string | null;
}

interface Comparison {
  /** The time that both sides have seen. */
  periode: Periode;
  typer: Record<HendelseType, Record<Dom, number>>;
  utenforPerioden: number;
  falskIdentitet: number;
  avvik: Difference[];
}

const isDifference = (dom: Dom): dom is Forskjell => FORSKJELLER.some((forskjell) => forskjell === dom);

async function explained(sql: Sql, differing: (Par & { dom: Forskjell })[]): Promise<Difference[]> {
  const ids = differing.flatMap(({ vaar }) => vaar?.hendelseId ?? []);
  const backgrounds = new Map((await backgroundOf(sql, ids)).map((found) => [found.hendelseId, found]));
  return differing.map((par) => {
    const { deres, vaar, dom } = par;
    const { hendelseId, type, endringstype } = par.deres ?? par.vaar;
    const background = backgrounds.get(hendelseId);
    return {
      hendelseId,
      type,
      endringstype,
      forskjell: dom,
      fpMottak: deres?.skjebne ?? null,
      utfall: vaar?.utfall ?? null,
      grunn: background?.grunn ?? 'Not stored here: parked, or not a kind that is kept',
      kjent: vaar && background ? kjentSlag({ ...background, dom, deres, vaar }) : null,
    };
  });
}

async function compare(sql: Sql, staged: Staged): Promise<Comparison> {
  const vaar = await ourPeriod(sql);
  const noneYet = (): object => Object.fromEntries(Object.keys(COLUMNS).map((dom) => [dom, 0]));
  const result: Comparison = {
    periode: {
      fra: staged.fra > vaar.fra ? staged.fra : vaar.fra,
      til: staged.til < vaar.til ? staged.til : vaar.til,
    },
    typer: Object.fromEntries(HENDELSETYPER.map((type) => [type, noneYet()])) as Comparison['typer'],
    utenforPerioden: 0,
    falskIdentitet: staged.falskIdentitet,
    avvik: [],
  };
  for await (const batch of pairs(sql, staged.fra)) {
    const differing: (Par & { dom: Forskjell })[] = [];
    for (const par of batch) {
      const dom = sammenlign(par, { deres: staged, vaar });
      if (dom) result.typer[(par.deres ?? par.vaar).type][dom]++;
      else result.utenforPerioden++;
      if (dom && isDifference(dom)) differing.push({ ...par, dom });
    }
    result.avvik.push(...(await explained(sql, differing)));
  }
  // Those that need a look come first.
  result.avvik.sort(
    (a, b) => (a.kjent ?? '').localeCompare(b.kjent ?? '') || a.hendelseId.localeCompare(b.hendelseId),
  );
  return result;
}

function asText({ periode, typer, utenforPerioden, falskIdentitet, avvik }: Comparison): string {
  const row = (name: string, cells: (string | number)[]): string =>
    name.padEnd(12) + cells.map((cell) => String(cell).padStart(11)).join('');
  const line = ({
    hendelseId,
    type,
    endringstype,
    forskjell,
    fpMottak,
    utfall,
    grunn,
    kjent,
  }: Difference): string =>
    `${hendelseId}  ${type} ${endringstype}  differs in ${COLUMNS[forskjell]}${kjent ? `  (known: ${kjent})` : ''}\n` +
    `    fp-mottak: ${fpMottak ?? 'no row'}. Here: ${utfall ?? 'no row'}. ${grunn}`;
  const known = avvik.filter(({ kjent }) => kjent).length;
  return [
    periode.fra <= periode.til
      ? `Both have seen the events from ${osloTid(periode.fra)} to ${osloTid(periode.til)}.`
      : 'The two have seen no period together, so only events that both have are judged.',
    '',
    row('', ['', '', 'differ in', '', '']).trimEnd(),
    row('', Object.values(COLUMNS)),
    ...Object.entries(typer).map(([type, counts]) => row(type, Object.values(counts))),
    '',
    `Not judged: ${utenforPerioden} outside that period, and ${falskIdentitet} falsk identitet.`,
    `${avvik.length} difference(s), ${known} of a known, intended kind.`,
    ...avvik.map(line),
  ].join('\n');
}

/** `hendelsesflyt compare`: sets this service's verdicts beside fp-mottak's. Exits with 1 if any differ. */
export async function runCompare(config: Config, json: boolean): Promise<number> {
  const result = await withExport(config, compare);
  await print(json ? JSON.stringify(result, null, 2) : asText(result));
  return result.avvik.length > 0 ? 1 : 0;
}
