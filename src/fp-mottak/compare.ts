import type { ServiceConfig } from '../config';
import { type HendelseType, HENDELSETYPER, type Utfall } from '../domain/abonnent/hendelse';
import type { FpMottakAbonnentEventPair, FpMottakEventProgress } from './rules/import';
import {
  type ShadowComparisonVerdict,
  type FpMottakDifferenceKind,
  FP_MOTTAK_DIFFERENCE_KINDS,
  intendedDifferenceName,
  compareEventWithFpMottak,
} from './rules/compare';
import { osloTimestamp } from '../domain/dates';
import {
  loadDisagreementFacts,
  abonnentCoveragePeriod,
  pairEventsWithExport,
  type StagedFpMottakExport,
} from './store/export';
import type { Sql } from '../store/database';
import { printToStdout } from '../commands/command';
import { withFpMottakExport } from './command';

const COLUMNS: Record<ShadowComparisonVerdict, string> = {
  ENIGE: 'agree',
  UAVGJORT: 'undecided',
  SENDING: 'sending',
  AKTOERER: 'aktører',
  DATO: 'date',
};

interface ReportedDifference {
  hendelseId: string;
  type: HendelseType;
  endringstype: string;
  forskjell: FpMottakDifferenceKind;
  fpMottak: FpMottakEventProgress | null;
  utfall: Utfall | null;
  grunn: string;
  /** The name of the intended kind of difference that this seems to be, if any. */
  kjent: string | null;
}

/** What `--json` prints. `avvik` lists the differences, and `utenforPerioden` counts the events that were not judged. */
interface Comparison {
  /** The period in which both applications have seen every event. */
  periode: { fra: Date; til: Date };
  typer: Record<HendelseType, Record<ShadowComparisonVerdict, number>>;
  utenforPerioden: number;
  falskIdentitet: number;
  avvik: ReportedDifference[];
}

const isDifference = (verdict: ShadowComparisonVerdict): verdict is FpMottakDifferenceKind =>
  FP_MOTTAK_DIFFERENCE_KINDS.some((difference) => difference === verdict);

async function explained(
  sql: Sql,
  differing: (FpMottakAbonnentEventPair & { verdict: FpMottakDifferenceKind })[],
): Promise<ReportedDifference[]> {
  const ids = differing.flatMap(({ ours }) => ours?.hendelseId ?? []);
  const backgrounds = new Map(
    (await loadDisagreementFacts(sql, ids)).map((found) => [found.hendelseId, found]),
  );
  return differing.map((pair) => {
    const { theirs, ours, verdict } = pair;
    const { hendelseId, type, endringstype } = pair.theirs ?? pair.ours;
    const background = backgrounds.get(hendelseId);
    return {
      hendelseId,
      type,
      endringstype,
      forskjell: verdict,
      fpMottak: theirs?.progress ?? null,
      utfall: ours?.utfall ?? null,
      grunn: background?.grunn ?? 'Not stored here: parked, or not a kind that is kept',
      kjent: ours && background ? intendedDifferenceName({ ...background, verdict, theirs, ours }) : null,
    };
  });
}

export async function compareWithFpMottak(sql: Sql, staged: StagedFpMottakExport): Promise<Comparison> {
  const ours = await abonnentCoveragePeriod(sql);
  const noneYet = (): object => Object.fromEntries(Object.keys(COLUMNS).map((verdict) => [verdict, 0]));
  const result: Comparison = {
    periode: {
      fra: staged.start > ours.start ? staged.start : ours.start,
      til: staged.until < ours.until ? staged.until : ours.until,
    },
    typer: Object.fromEntries(HENDELSETYPER.map((type) => [type, noneYet()])) as Comparison['typer'],
    utenforPerioden: 0,
    falskIdentitet: staged.falskIdentitet,
    avvik: [],
  };
  for await (const batch of pairEventsWithExport(sql, staged.start)) {
    const differing: (FpMottakAbonnentEventPair & { verdict: FpMottakDifferenceKind })[] = [];
    for (const pair of batch) {
      const verdict = compareEventWithFpMottak(pair, { theirs: staged, ours });
      if (verdict) result.typer[(pair.theirs ?? pair.ours).type][verdict]++;
      else result.utenforPerioden++;
      if (verdict && isDifference(verdict)) differing.push({ ...pair, verdict });
    }
    result.avvik.push(...(await explained(sql, differing)));
  }
  // The differences that are of no intended kind need a look, so they come first.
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
  }: ReportedDifference): string =>
    `${hendelseId}  ${type} ${endringstype}  differs in ${COLUMNS[forskjell]}${kjent ? `  (known: ${kjent})` : ''}\n` +
    `    fp-mottak: ${fpMottak ?? 'no row'}. Here: ${utfall ?? 'no row'}. ${grunn}`;
  const known = avvik.filter(({ kjent }) => kjent).length;
  return [
    periode.fra <= periode.til
      ? `Both have seen the events from ${osloTimestamp(periode.fra)} to ${osloTimestamp(periode.til)}.`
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
export async function runFpMottakComparison(config: ServiceConfig, json: boolean): Promise<number> {
  const result = await withFpMottakExport(config, compareWithFpMottak);
  await printToStdout(json ? JSON.stringify(result, null, 2) : asText(result));
  return result.avvik.length > 0 ? 1 : 0;
}
