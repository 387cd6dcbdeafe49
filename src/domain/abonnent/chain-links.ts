import type { Hendelse } from './hendelse';

/** Oldest first, by PDL's stamp and then by offset. */
export const byAge = (a: Hendelse, b: Hendelse): number =>
  a.opprettet.getTime() - b.opprettet.getTime() || a.offset - b.offset;

/**
 * How `tidligereHendelseId` joins some events. It is a link if it names an event of the same type, whatever their
 * stamps say. In a cycle, the oldest event's link does not count.
 */
export class ChainLinks {
  private readonly predecessor = new Map<Hendelse, Hendelse>();
  private readonly successors = new Map<Hendelse, Hendelse[]>();

  constructor(hendelser: Hendelse[]) {
    const byId = new Map(hendelser.map((hendelse) => [hendelse.hendelseId, hendelse]));
    for (const later of hendelser) {
      const earlier = byId.get(later.tidligereHendelseId ?? '');
      if (earlier?.type === later.type) this.predecessor.set(later, earlier);
      this.successors.set(later, []);
    }
    this.breakCycles(hendelser);
    for (const [later, earlier] of this.predecessor) this.successors.get(earlier)?.push(later);
  }

  /** The events that it goes back to, nearest first. */
  predecessorsOf(hendelse: Hendelse): Hendelse[] {
    const found: Hendelse[] = [];
    for (let link = this.predecessor.get(hendelse); link; link = this.predecessor.get(link)) found.push(link);
    return found;
  }

  /** The events that go back to it, in every fork, nearest first. */
  successorsOf(hendelse: Hendelse): Hendelse[] {
    const found = [hendelse];
    for (const link of found) found.push(...(this.successors.get(link) ?? []));
    return found.slice(1);
  }

  /** Its whole chain: the oldest event that it goes back to, and then all that follow that one. */
  chainOf(hendelse: Hendelse): Hendelse[] {
    const first = this.predecessorsOf(hendelse).at(-1) ?? hendelse;
    return [first, ...this.successorsOf(first)];
  }

  private breakCycles(hendelser: Hendelse[]): void {
    const visited = new Set<Hendelse>();
    for (const start of hendelser) {
      const path: Hendelse[] = [];
      let link: Hendelse | undefined = start;
      for (; link && !visited.has(link); link = this.predecessor.get(link)) {
        visited.add(link);
        path.push(link);
      }
      if (!link || !path.includes(link)) continue;
      const [oldest = link] = path.slice(path.indexOf(link)).sort(byAge);
      this.predecessor.delete(oldest);
    }
  }
}
