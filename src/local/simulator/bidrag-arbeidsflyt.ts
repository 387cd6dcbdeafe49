import { isBehandleDokument } from '../../domain/arbeidsflyt/behandling/behandle-dokument';
import { lineNeedsOppgave } from '../../domain/arbeidsflyt/behandling/event';
import { FARSKAP_ENHET } from '../../domain/arbeidsflyt/common/enhet';
import {
  resolveJournalpostId,
  formatJournalpostIdForOppgave,
  type JournalpostId,
} from '../../domain/arbeidsflyt/common/journalpost-id';
import { isOpenBidragOppgave, isOpenJfr } from '../../domain/arbeidsflyt/common/oppgave';
import { isJournalpostFinished, isJournalpostMottatt } from '../../domain/arbeidsflyt/journalpost/state';
import { parseBehandlingHendelse } from '../../ingest/arbeidsflyt/behandling-hendelse';
import { parseJournalpostHendelse } from '../../ingest/arbeidsflyt/journalpost-hendelse';
import { parseJsonBytes } from '../../ingest/json';
import type { SimOppgaveStore } from './oppgave';
import type { SimulatorState } from './state';

const NAME = 'bidrag-arbeidsflyt';

async function tellSak(
  oppgaver: SimOppgaveStore,
  sak: string,
  post: JournalpostId,
  enhet?: string,
): Promise<void> {
  const note = `· Dokumenter vedlagt: ${post}\r\n`;
  const open = oppgaver
    .all()
    .find((oppgave) => oppgave.saksreferanse === sak && isOpenBidragOppgave(oppgave));
  if (open) await oppgaver.change(open.id, { beskrivelse: note + (open.beskrivelse ?? '') }, NAME);
  else
    await oppgaver.create({
      oppgavetype: 'BEH_SAK',
      saksreferanse: sak,
      tildeltEnhetsnr: enhet,
      beskrivelse: note,
    });
}

/**
 * A stand-in for the application that arbeidsflyt takes over from, to rehearse the cut-over against. For one
 * journalpost event it makes, moves or closes the JFR, and tells the saker. It knows none of the finer rules.
 */
export async function simulateOldJournalpostHandler(value: Buffer, oppgaver: SimOppgaveStore): Promise<void> {
  const { id, melding } = parseJournalpostHendelse(parseJsonBytes(value));
  const post = resolveJournalpostId(id, new Set(), 'journalpost');
  if (!post) return;
  const { fakta, journalfoering, sporing } = melding;
  const { gjelder, enhet } = fakta;
  const journalpostId = formatJournalpostIdForOppgave(post);
  const jfr = oppgaver.all().find((oppgave) => oppgave.journalpostId === journalpostId && isOpenJfr(oppgave));

  if (jfr && isJournalpostFinished(fakta)) {
    await oppgaver.change(jfr.id, { status: 'FERDIGSTILT' }, NAME);
  } else if (jfr && enhet && enhet !== jfr.tildeltEnhetsnr) {
    await oppgaver.change(jfr.id, { tildeltEnhetsnr: enhet }, NAME);
  } else if (!jfr && isJournalpostMottatt(fakta)) {
    const aktoerId = gjelder && ('fnr' in gjelder ? `99${gjelder.fnr}` : gjelder.aktoerId);
    await oppgaver.create({
      journalpostId,
      aktoerId,
      tildeltEnhetsnr: fakta.tema === 'FAR' ? FARSKAP_ENHET : (enhet ?? '4806'),
    });
  }
  for (const sak of journalfoering?.saker ?? []) await tellSak(oppgaver, sak, post, sporing?.enhet);
}

/** The same for a behandling message: it makes or closes each søknad's oppgave, and hands a fordeling over once. */
export async function simulateOldBehandlingHandler(
  value: Buffer,
  oppgaver: SimOppgaveStore,
  { soknader, bidragArbeidsflyt }: Pick<SimulatorState, 'soknader' | 'bidragArbeidsflyt'>,
): Promise<void> {
  const { melding } = parseBehandlingHendelse(parseJsonBytes(value));
  const { behandlingsid = 0 } = melding;
  const close = (id: number): Promise<unknown> => oppgaver.change(id, { status: 'FERDIGSTILT' }, NAME);
  const overleverte = (bidragArbeidsflyt.overleverte ??= []);
  const fordeling = overleverte.includes(behandlingsid) ? null : soknader.behandlinger[behandlingsid];

  for (const linje of melding.linjer) {
    const SOKNAD_ID = String(linje.soknadsid ?? melding.soknadsid);
    const iSaken = oppgaver
      .all()
      .filter((oppgave) => oppgave.saksreferanse === linje.sak && isOpenBidragOppgave(oppgave));
    for (const { id } of iSaken.filter(isBehandleDokument)) await close(id);
    let oppgave = iSaken.find(({ metadata }) => metadata?.SOKNAD_ID === SOKNAD_ID);
    if (melding.avsluttet || !lineNeedsOppgave(linje)) {
      if (oppgave) await close(oppgave.id);
      continue;
    }
    oppgave ??= await oppgaver.create({
      oppgavetype: 'BEH_SAK',
      prioritet: 'LAV',
      saksreferanse: linje.sak,
      tildeltEnhetsnr: linje.enhet,
      metadata: { SOKNAD_ID, BEHANDLING_ID: melding.behandlingsid?.toString() },
    });
    if (!fordeling) continue;
    const { opprettetAvEnhet: tildeltEnhetsnr = oppgave.tildeltEnhetsnr, opprettetAvSaksbehandler } =
      fordeling;
    await oppgaver.change(oppgave.id, { tildeltEnhetsnr, tilordnetRessurs: opprettetAvSaksbehandler }, NAME);
  }
  if (fordeling) overleverte.push(behandlingsid);
}
