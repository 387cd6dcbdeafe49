import { EVENT_TYPE_RULES } from '../../domain/abonnent/verification';
import { isAktoerId, isPersonIdent } from '../../domain/ident';
import type { SimPopulation } from '../../local/simulator/folk';
import type { SimFpSakReceivedEvents } from '../../local/simulator/fpsak';
import { type FpMottakEventPayload, parseFpMottakPayload } from './payload';
import type { SimFpMottakEventRow, SimFpMottakDatabase, SimFpMottakTask } from './tables';

const WEEK_MS = 7 * 86_400_000;
/** fp-mottak lets an event fall due two minutes after its unfinished predecessor. */
const AFTER_PREDECESSOR_MS = 1000;

const isFinished = (row: SimFpMottakEventRow): boolean => row.haandtert_status === 'HÅNDTERT';

/** fp-mottak's three steps for an event: it assesses the event, asks FP-Sak for a sak, and sends. */
export class SimFpMottakTaskRunner {
  constructor(
    private readonly tables: SimFpMottakDatabase,
    private readonly folk: SimPopulation,
    private readonly fpsak: SimFpSakReceivedEvents,
    private readonly settings: { holdMs: number },
  ) {}

  /** Where fp-mottak puts an event off until the next day, the stand-in holds it once more. */
  async schedule(
    row: Pick<SimFpMottakEventRow, 'hendelse_id' | 'type' | 'tidligere_hendelse_id'>,
  ): Promise<void> {
    const before = await this.tables.find(row.tidligere_hendelse_id);
    const afterPredecessor = before && !isFinished(before) ? before.due.getTime() + AFTER_PREDECESSOR_MS : 0;
    const due = new Date(
      afterPredecessor > Date.now() ? afterPredecessor : Date.now() + this.settings.holdMs,
    );
    await this.tables.update(row, 'haandteres_etter = $2::timestamptz', due);
    await this.tables.addTask('hendelser.vurderSortering', row, due);
  }

  async run({ task_type, task_parametere }: SimFpMottakTask): Promise<void> {
    const [id, type] = [/^hendelse\.id=(.*)$/m, /^hendelse\.type=(.*)$/m].map(
      (line) => line.exec(task_parametere)?.[1],
    );
    const row = await this.tables.find(id ?? null);
    if (!row || row.type !== type) throw new Error('The task names no stored event');
    if (task_type === 'hendelser.sendHendelse') await this.send(row);
    else if (task_type === 'hendelser.grovsorter') await this.sort(row);
    else if (!isFinished(row)) await this.assess(row);
  }

  private async assess(row: SimFpMottakEventRow): Promise<void> {
    const payload = parseFpMottakPayload(row);
    const before = await this.tables.find(row.tidligere_hendelse_id);
    if (before && !isFinished(before)) return this.schedule(row);

    const later: SimFpMottakEventRow[] = [];
    for (
      let next = await this.tables.waitingSuccessor(row);
      next;
      next = await this.tables.waitingSuccessor(next)
    )
      later.push(next);
    const isAnnulled = row.type.endsWith('OPPRETTET') && later.some(({ type }) => type.endsWith('ANNULLERT'));
    for (const dropped of isAnnulled ? later : []) await this.finish(dropped);
    if (later.length > 0 || (await this.isNeedless(payload, before))) return this.finish(row);

    if (payload.type === 'FOEDSEL') {
      const child = payload.personidenter.find(isPersonIdent);
      const aktørIdForeldre = this.parentsOf(child ?? '');
      const mayWait = child && Date.now() < payload.created.getTime() + WEEK_MS;
      if (aktørIdForeldre.length === 0) return mayWait ? this.schedule(row) : this.finish(row);
      await this.tables.update(row, 'payload = (payload::jsonb || $2)::text', { aktørIdForeldre });
    } else {
      // fp-mottak asks PDL nothing about a death.
      const lacksDate =
        !payload.dato && payload.endringstype !== 'ANNULLERT' && payload.type !== 'UTFLYTTING';
      if (lacksDate || !payload.personidenter.some(isAktoerId)) return this.finish(row);
    }
    await this.tables.update(row, "haandtert_status = 'SENDT_TIL_SORTERING'");
    await this.tables.addTask('hendelser.grovsorter', row);
  }

  /** fp-mottak drops a correction to the date that was last sent, and an emigration's annulment that is over a week late. */
  private async isNeedless(
    payload: FpMottakEventPayload,
    before: SimFpMottakEventRow | undefined,
  ): Promise<boolean> {
    if (!before || !isFinished(before)) return false;
    if (payload.hendelseType === 'PDL_UTFLYTTING_ANNULLERT')
      return before.received.getTime() + WEEK_MS < payload.created.getTime();
    if (payload.endringstype !== 'KORRIGERT' || !payload.dato) return false;
    if (before.sendt) return parseFpMottakPayload(before).dato === payload.dato;
    return this.isNeedless(payload, await this.tables.find(before.tidligere_hendelse_id));
  }

  private async sort(row: SimFpMottakEventRow): Promise<void> {
    if (row.haandtert_status !== 'SENDT_TIL_SORTERING') return;
    const { personidenter, aktørIdForeldre = [] } = parseFpMottakPayload(row);
    const aktoerIder = [...personidenter.filter(isAktoerId), ...aktørIdForeldre];
    if (aktoerIder.some((aktoerId) => this.folk.find(aktoerId)?.harSak)) {
      await this.tables.update(row, "haandtert_status = 'GROVSORTERT'");
      return this.tables.addTask('hendelser.sendHendelse', row);
    }
    await this.finish(row);
    for (
      let link: SimFpMottakEventRow | undefined = row;
      link;
      link = await this.tables.find(link.tidligere_hendelse_id)
    )
      if (!link.sendt) await this.tables.update(link, 'payload = NULL');
  }

  /** fp-mottak sends the event whatever its status is, so a task that is left behind can send an event that has ended. */
  private async send(row: SimFpMottakEventRow): Promise<void> {
    const { type, hendelseId, endringstype, personidenter, aktørIdForeldre, dato } =
      parseFpMottakPayload(row);
    const aktoerIder = type === 'FOEDSEL' ? aktørIdForeldre : personidenter.filter(isAktoerId);
    if (!aktoerIder?.length) throw new Error('The payload names no aktør');
    const names = EVENT_TYPE_RULES[type].fpsak;
    const id = `${names.type}_${hendelseId}`;
    this.fpsak[id] ??= {
      '@type': names.type,
      id,
      endringstype,
      [names.aktoerer]: aktoerIder.map((aktørId) => ({ aktørId })),
      [names.dato]: dato,
    };
    if (row.haandtert_status === 'GROVSORTERT')
      await this.tables.update(row, "haandtert_status = 'HÅNDTERT', sendt_tid = now()");
  }

  private finish(row: SimFpMottakEventRow): Promise<void> {
    return this.tables.update(row, "haandtert_status = 'HÅNDTERT'");
  }

  private parentsOf(child: string): string[] {
    return (this.folk.find(child)?.forelderBarnRelasjon ?? [])
      .filter(({ relatertPersonsRolle }) => relatertPersonsRolle !== 'BARN')
      .flatMap(({ relatertPersonsIdent }) => this.folk.find(relatertPersonsIdent ?? '')?.aktoerId ?? []);
  }
}
