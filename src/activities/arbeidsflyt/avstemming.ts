import { randomUUID } from 'node:crypto';
import { avstem, type Plan } from '../../domain/arbeidsflyt/avstem';
import type { JournalpostId } from '../../domain/arbeidsflyt/journalpost-id';
import type { JournalpostMelding, OppgaveMelding } from '../../domain/arbeidsflyt/melding';
import { erAapenJfr, type Oppgave } from '../../domain/arbeidsflyt/oppgave';
import { flett, type Post } from '../../domain/arbeidsflyt/post';
import type { Tatt } from '../../store/arbeidsflyt/innboks';
import { type Lagret, type Lagring, type Linje, loadPost, savePost } from '../../store/arbeidsflyt/poster';
import { FinalFailure } from '../../runtime/failure';
import { log } from '../../telemetry/log';
import { metrics } from '../../telemetry/metrics';
import { lesOppgaver } from './les';
import { skriv } from './skriv';
import { type ArbeidsflytDependencies, decide, unlessPaused, untilSettled } from './verktoey';

function meldingslinje({ fakta: { status, tema, enhet } }: JournalpostMelding): Linje {
  const told = Object.entries({ status, tema, enhet }).flatMap(([name, value]) =>
    value ? `${name} ${value}` : [],
  );
  return { hva: 'MELDING', tekst: `An event says ${told.join(', ') || 'nothing of status, tema or enhet'}` };
}

/** One pass over one journalpost: merge its messages into its state, then bring its oppgaver in step with that. */
export class Avstemming {
  /** The oppgaver that messages name and Oppgave does not have. */
  borte: number[] = [];
  /** Set if Oppgave refused a patch. It is `ny` unless a dead letter already tells of it. */
  avslag?: { failure: FinalFailure; ny: boolean };
  private readonly meldinger: OppgaveMelding[];
  private readonly avviste: number[] = [];

  private constructor(
    private readonly dependencies: ArbeidsflytDependencies,
    private readonly brev: Tatt[],
    private lagret: Lagret,
  ) {
    this.meldinger = brev.flatMap(({ melding }) => (melding.kind === 'oppgave' ? melding : []));
  }

  static async run(
    dependencies: ArbeidsflytDependencies,
    id: JournalpostId,
    brev: Tatt[],
  ): Promise<Avstemming> {
    const pass = new Avstemming(dependencies, brev, await loadPost(dependencies.db.sql, id));
    await pass.merge();
    await unlessPaused(dependencies);
    await untilSettled(() => pass.round());

    return pass;
  }

  get post(): Post {
    return this.lagret.post;
  }

  /** Saved before any call, so that what a message told stands even if the pass fails. */
  private async merge(): Promise<void> {
    let { post } = this;
    // Deleting the dead letter gives up the patch that it stood for.
    if (!this.brev.some(({ parkert, omspill }) => parkert || omspill)) post = { ...post, avvist: undefined };
    const linjer: Linje[] = [];
    for (const { melding, stempel, ny } of this.brev) {
      if (melding.kind !== 'journalpost') continue;
      post = flett(post, melding, stempel);
      if (ny) linjer.push(meldingslinje(melding));
    }
    await this.save({ post, linjer });
  }

  /** False when the picture changed under it, so that it must read and decide again. */
  private async round(): Promise<boolean> {
    const { bidrag, unntatteEnheter, clock } = this.dependencies;
    const { post, jfr: kjenteJfr } = this.lagret;
    const { meldinger } = this;
    const read = await lesOppgaver(this.dependencies, post.id, [
      ...kjenteJfr,
      ...meldinger.map((m) => m.oppgaveId),
    ]);
    this.borte = read.borte.filter((id) => !kjenteJfr.includes(id));

    const asked = (kind: string): boolean => this.brev.some(({ melding }) => melding.kind === kind);
    const bestilling = (['synkroniser', 'kontroller'] as const).find(asked);
    const bilde = {
      post,
      oppgaver: read.oppgaver,
      kjenteJfr,
      avviste: this.avviste,
      meldinger,
      bestilling,
    };
    const plan = await decide(avstem({ ...bilde, unntatteEnheter, now: clock() }), bidrag);

    const oppgaver = new Map(read.oppgaver.map((oppgave) => [oppgave.id, oppgave]));
    if (!(await this.carryOut(plan, oppgaver)) || plan.delvis) return false;
    await this.conclude([...oppgaver.values()].filter(erAapenJfr), kjenteJfr);
    return true;
  }

  private async carryOut(
    { post, opprett, patcher, merknad }: Plan,
    oppgaver: Map<number, Oppgave>,
  ): Promise<boolean> {
    const linjer = merknad ? [{ hva: 'MERKNAD', tekst: merknad }] : [];
    if (opprett) {
      const { oppgave, ny } = await this.create(post, opprett);
      if (!ny) return false;
      oppgaver.set(oppgave.id, oppgave);
    } else if (post !== this.post || merknad) {
      await this.save({ post, linjer });
    }
    for (const patch of patcher) {
      const changed = await skriv(this.dependencies, patch, post.id).catch((error: unknown) => {
        if (!(error instanceof FinalFailure)) throw error;
        this.avviste.push(patch.id);
        if (!this.avslag?.ny) this.avslag = { failure: error, ny: !post.avvist?.oppgaver.includes(patch.id) };
        return null;
      });
      if (!changed) return false;
      oppgaver.set(changed.id, changed);
    }
    return true;
  }

  /** The uuid is stored before the call and retired with the oppgave's id, so no retry makes a second JFR. */
  private async create(
    post: Post,
    opprett: NonNullable<Plan['opprett']>,
  ): Promise<{ oppgave: Oppgave; ny: boolean }> {
    const uuid = post.opprettelse ?? randomUUID();
    await this.save({ post: { ...post, opprettelse: uuid } });
    await unlessPaused(this.dependencies);
    const { oppgave, ny } = await this.dependencies.oppgaver.opprett(opprett.oppgave, uuid);

    // A uuid whose oppgave we already know as lost has done its work earlier.
    const erstatter = opprett.erstatter === oppgave.id ? undefined : opprett.erstatter;
    const hva = erstatter ? 'GJENOPPRETTET' : 'OPPRETTET';
    const tekst = `JFR ${oppgave.id} ${ny ? 'was' : 'had been'} created on ${oppgave.tildeltEnhetsnr ?? 'no enhet'}`;
    await this.save({
      post: {
        ...post,
        opprettelse: undefined,
        harHattJfr: true,
        gjenopprettinger: post.gjenopprettinger + (erstatter ? 1 : 0),
      },
      jfr: [{ ...oppgave, egen: ny }],
      ikkeJfr: erstatter ? [erstatter] : [],
      linjer: [
        { hva, tekst: erstatter ? `${tekst}, in place of ${erstatter}` : tekst, oppgaveId: oppgave.id },
      ],
    });
    metrics.oppgaveWrites.inc({ write: hva });
    log.info(tekst);
    return { oppgave, ny };
  }

  private async conclude(jfr: Oppgave[], kjenteJfr: number[]): Promise<void> {
    const ids = jfr.map(({ id }) => id);
    const found = ids.filter((id) => !this.lagret.jfr.includes(id));
    const linjer: Linje[] = found.map((id) => ({ hva: 'FUNNET', tekst: `JFR ${id} is open`, oppgaveId: id }));
    if (ids.length > 1 && ids.some((id) => !kjenteJfr.includes(id))) {
      linjer.push({ hva: 'DOBBEL', tekst: `More than one JFR is open: ${ids.join(', ')}` });
    }
    const { post, avviste } = this;
    await this.save({
      post: {
        ...post,
        harHattJfr: post.harHattJfr || ids.length > 0,
        // A JFR that turns up is taken for the one whose reply was lost.
        opprettelse: found.length > 0 ? undefined : post.opprettelse,
        lukkes: undefined,
        gjenstaar: {},
        avvist:
          avviste.length > 0
            ? { oppgaver: avviste, gjenstaar: { ...post.gjenstaar, ...post.avvist?.gjenstaar } }
            : undefined,
      },
      jfr,
      ikkeJfr: this.lagret.jfr.filter((id) => !ids.includes(id)),
      linjer,
    });
  }

  private async save(lagring: Lagring): Promise<void> {
    const { db, clock } = this.dependencies;
    this.lagret = await savePost(db.sql, this.lagret, lagring, clock());
  }
}
