// The rules for which oppgaver are open: one for each søknad and sak that is being worked on, and no other.

import { erLagetEtter, foerOpprettelse } from '../shared/history';
import { attempt } from '../shared/look-ups';
import { isSameRecord, type RecordStamp } from '../shared/messages';
import { type Creation, isBidragTema, isClosed, type Oppgave, type Update, uuidFor } from '../shared/oppgave';
import type { Instant } from '../shared/time';
import { isBehandleDokument, lastDocumentAt } from './behandle-dokument';
import { copyOf, DRIFT_ASKED, uuidForCopy } from './copy';
import { needsOppgave } from './event';
import type { SoknadContext, SoknadInBbm } from './look-ups';
import {
  enhetCandidates,
  labelFor,
  leadingLine,
  newSoknadsoppgave,
  type SoknadFacts,
} from './soknadsoppgave';
import {
  type Behandling,
  isInProgress,
  knownOppgave,
  type KnownOppgave,
  messagesSayInProgress,
  partKey,
  soknadFor,
  type SoknadPart,
} from './state';
import { letGo, noteBbmAnswer, settleClose, WITHOUT_PERSON } from './transitions';

/** Why a pass is made, besides the events about oppgaver. */
export interface Occasion {
  /** Its behandling messages. */
  meldinger: RecordStamp[];
  /** The nightly check or `synkroniser`. */
  kontroll: boolean;
  synkroniser: boolean;
  /** The oppgaver that drift wants back. */
  gjenopprett: number[];
}

export interface SoknadsoppgaveCreation extends Creation {
  del: SoknadPart;
  uuid: string;
  /** What we know of it from the start. */
  start: KnownOppgave;
}

export interface BehandlingPlan {
  /** The state to store before any write. */
  behandling: Behandling;
  opprett: SoknadsoppgaveCreation[];
  lukk: Update[];
  /** Why bidrag-bbm did not answer. That fails a check, while a message goes by its own word. */
  ubesvart?: Error;
}

/** One søknad in one sak, as it is right now. */
interface PartSituation extends SoknadFacts {
  behandling: Behandling;
  /** The last to be closed comes first. */
  lukkede: Oppgave[];
  anledning: Occasion;
}

const CONCURRENT_QUESTIONS = 10;

/** Its newest message is in this pass. */
export const hasMessageInPass = ({ stempel }: { stempel?: RecordStamp }, { meldinger }: Occasion): boolean =>
  meldinger.some((melding) => stempel && isSameRecord(melding, stempel));

const closedAt = (behandling: Behandling, { id }: Oppgave): Instant =>
  knownOppgave(behandling, id).historikk.at(-1)?.tid ?? 0;

const closing = ({ id, versjon }: Oppgave, grunn: string): Update => ({
  patch: { id, versjon, status: 'FERDIGSTILT' },
  grunn,
});

/** bidrag-bbm shows the søknad as open, with a line that needs an oppgave. A withdrawn one shows only in its lines. */
function bbmShowsAsOpen(svar: SoknadInBbm | null, { linjer }: SoknadPart): boolean {
  if (!svar || svar.avsluttet) return false;
  const parter = linjer.map(({ ident }) => svar.parter.find((part) => ident && part.ident === ident));
  const vist = parter.some(Boolean) ? linjer.map((linje, i) => parter[i] ?? linje) : svar.parter;
  return vist.length === 0 || vist.some(needsOppgave);
}

function reasonToClose(
  { behandling, soknad, del, svar }: PartSituation,
  { id }: Oppgave,
): string | undefined {
  const { historikk, beholdes } = knownOppgave(behandling, id);
  if (beholdes) return undefined;
  if (svar?.avsluttet) return `bidrag-bbm says that søknad ${del.soknadsid} has ended`;
  if (messagesSayInProgress(behandling, del)) return undefined;
  // A message closes an oppgave that somebody has made since only if bidrag-bbm agrees.
  const erNyere = erLagetEtter(historikk, soknad.lukkesFra ?? del.tid);
  if (erNyere && (svar === undefined || bbmShowsAsOpen(svar, del))) return undefined;
  const why = soknad.lukkesFra === undefined ? 'has no line here that needs one' : 'is avsluttet';
  return `a message says that søknad ${del.soknadsid} ${why}`;
}

/** Oppgave's events under BII are not read, and an oppgave that names a journalpost is that post's. */
const mayComeBack = ({ tema, journalpostId }: Oppgave): boolean => isBidragTema(tema) && !journalpostId;

async function planCopy(
  bilde: PartSituation,
  gammel: Oppgave,
  hvorfor: string,
  context: SoknadContext,
): Promise<SoknadsoppgaveCreation> {
  const { behandling, del, svar } = bilde;
  const linje = leadingLine(del);
  const ny = await copyOf(
    gammel,
    { hvorfor, etikett: linje && labelFor(linje), ellers: enhetCandidates(linje, svar) },
    context,
  );
  const historikk = foerOpprettelse(
    { ...ny.oppgave, ...WITHOUT_PERSON },
    0,
    knownOppgave(behandling, gammel.id).historikk,
  );
  const start = { historikk, egen: true, beholdes: !isInProgress(behandling, del) };
  return { ...ny, del, uuid: uuidForCopy(gammel.id), start };
}

/** Only a message or drift gives a søknad an oppgave that is no copy. An old message needs bidrag-bbm's support. */
async function planFirstOppgave(
  bilde: PartSituation,
  context: SoknadContext,
): Promise<SoknadsoppgaveCreation | undefined> {
  const { soknad, del, anledning } = bilde;
  const linje = leadingLine(del);
  const erBestilt =
    anledning.synkroniser || (hasMessageInPass(del, anledning) && del.tid > (del.sluppet ?? 0));
  if (!linje || !erBestilt) return undefined;
  const maaBekreftes = anledning.synkroniser || del.tid < context.foersteStart || soknad.meldtSlutt;
  if (maaBekreftes && !bbmShowsAsOpen(await context.soknad(del.soknadsid), del)) {
    context.merknader.add(
      `No oppgave is made for søknad ${del.soknadsid}, which bidrag-bbm does not show as open`,
    );
    return undefined;
  }
  const ny = await newSoknadsoppgave(bilde, linje, context);
  // The same until an oppgave has come of it, so that neither a lost reply nor a restore makes two.
  const uuid = uuidFor('søknad', del.soknadsid, del.sak, del.sistLaget ?? 0);
  const historikk = foerOpprettelse({ ...ny.oppgave, ...WITHOUT_PERSON }, del.tid);
  return { ...ny, del, uuid, start: { historikk, egen: true } };
}

/** For a søknad that has no open oppgave in the sak. `sluppet` is when the last was closed, if it stays so. */
async function planMissing(
  bilde: PartSituation,
  context: SoknadContext,
): Promise<{ ny?: SoknadsoppgaveCreation; sluppet?: Instant }> {
  const { behandling, soknad, del, anledning } = bilde;
  const { soknadsid } = del;
  const lukkede = bilde.lukkede.filter(({ id }) => !knownOppgave(behandling, id).kopi);
  const bestilt = lukkede.find(({ id }) => anledning.gjenopprett.includes(id));
  if (bestilt) {
    // Whether the copy is to be closed with its søknad depends on the answer.
    await context.soknad(soknadsid);
    return { ny: await planCopy(bilde, bestilt, DRIFT_ASKED, context) };
  }
  if (!isInProgress(behandling, del)) {
    if (anledning.synkroniser)
      context.merknader.add(`Søknad ${soknadsid} needs no oppgave in sak ${del.sak}`);
    return {};
  }

  const tapt = lukkede.find(({ id }) => anledning.synkroniser || !knownOppgave(behandling, id).avgjort);
  const sluppet = tapt && closedAt(behandling, tapt);
  if (soknad.stoppet) return { sluppet };
  if (tapt) {
    const kanKomme = anledning.synkroniser || mayComeBack(tapt);
    if (kanKomme && bbmShowsAsOpen(await context.soknad(soknadsid), del))
      return { ny: await planCopy(bilde, tapt, `søknad ${soknadsid} is still being worked on`, context) };
    const why = kanKomme
      ? 'bidrag-bbm does not show its søknad as open'
      : 'it is under BII or names a journalpost';
    context.merknader.add(`Oppgave ${tapt.id} stays closed, since ${why}`);
  }
  const etter = { ...del, sluppet: Math.max(sluppet ?? 0, del.sluppet ?? 0) };
  return { ny: await planFirstOppgave({ ...bilde, del: etter }, context), sluppet };
}

/** bidrag-bbm is asked when a message or a check comes, and otherwise only if something is out of step. */
function needsBbm(behandling: Behandling, del: SoknadPart, egne: Oppgave[], anledning: Occasion): boolean {
  const aapen = egne.some((oppgave) => !isClosed(oppgave));
  if (anledning.synkroniser || anledning.gjenopprett.length > 0) return true;
  if (hasMessageInPass(del, anledning) && !soknadFor(behandling, del.soknadsid).avsluttet) return true;
  if (!isInProgress(behandling, del)) return aapen;
  const tapt = !aapen && egne.some(({ id }) => !knownOppgave(behandling, id).avgjort);
  return tapt || anledning.kontroll || anledning.meldinger.length > 0;
}

/** A søknad is absent from the answers if bidrag-bbm failed. */
async function askBbm(
  ids: number[],
  context: SoknadContext,
): Promise<{ svar: Map<number, SoknadInBbm | null | undefined>; ubesvart?: Error }> {
  const svar = new Map<number, SoknadInBbm | null | undefined>();
  const failures: Error[] = [];
  for (let i = 0; i < ids.length; i += CONCURRENT_QUESTIONS) {
    const ask = async (id: number): Promise<unknown> =>
      svar.set(id, await attempt(context.soknad(id), { failures }));
    await Promise.all(ids.slice(i, i + CONCURRENT_QUESTIONS).map(ask));
  }
  if (failures[0]) context.merknader.add('bidrag-bbm did not answer');
  return { svar, ubesvart: failures[0] };
}

function behandleDokumentToClose(meldte: SoknadPart[], oppgaver: Oppgave[]): Update[] {
  return oppgaver.filter(isBehandleDokument).flatMap((oppgave) => {
    const del = meldte.find(({ sak, tid }) => sak === oppgave.saksreferanse && lastDocumentAt(oppgave) < tid);
    return del
      ? closing(oppgave, `it is a Behandle dokument from before a message about søknad ${del.soknadsid}`)
      : [];
  });
}

/** From a behandling and the oppgaver on its saker, to those that are to be made and closed. */
export async function reconcileBehandling(
  before: Behandling,
  oppgaver: Oppgave[],
  anledning: Occasion,
  context: SoknadContext,
): Promise<BehandlingPlan> {
  const deler = Object.values(before.deler);
  const egneFor = (del: SoknadPart): Oppgave[] =>
    oppgaver.filter(({ id }) => knownOppgave(before, id).del === partKey(del));
  const usikre = deler.filter((del) => needsBbm(before, del, egneFor(del), anledning));
  const { svar, ubesvart } = await askBbm([...new Set(usikre.map(({ soknadsid }) => soknadsid))], context);
  let behandling = before;
  for (const [id, its] of svar)
    if (its) behandling = noteBbmAnswer(behandling, id, its, anledning.synkroniser);

  const opprett: SoknadsoppgaveCreation[] = [];
  const lukk = behandleDokumentToClose(
    deler.filter((del) => hasMessageInPass(del, anledning)),
    oppgaver,
  );
  for (const del of deler) {
    const aapne = egneFor(del).filter((oppgave) => !isClosed(oppgave));
    const lukkede = egneFor(del)
      .filter(isClosed)
      .sort((a, b) => closedAt(before, b) - closedAt(before, a) || b.id - a.id);
    const soknad = soknadFor(behandling, del.soknadsid);
    const bilde = { behandling, soknad, del, svar: svar.get(del.soknadsid), lukkede, anledning };
    for (const oppgave of aapne) {
      const grunn = reasonToClose(bilde, oppgave);
      if (grunn) lukk.push(closing(oppgave, grunn));
    }

    const utfall = aapne.length > 0 ? {} : await attempt(planMissing(bilde, context), context);
    if (!utfall) continue;
    if (utfall.ny) opprett.push(utfall.ny);
    if (utfall.sluppet) behandling = letGo(behandling, del, utfall.sluppet);
    for (const { id } of lukkede) {
      // One that comes back is made good only once its copy exists.
      if (id === utfall.ny?.erstatter) continue;
      behandling = settleClose(behandling, id);
      if (anledning.gjenopprett.includes(id))
        context.merknader.add(
          `No copy of oppgave ${id} is made, since it has had one or its søknad has another`,
        );
    }
  }
  return { behandling, opprett, lukk, ubesvart };
}
