import type { Hendelse } from './hendelse';

/** Sorts events oldest first, by the time when PDL created them and then by their Kafka offsets. */
export const compareEventsOldestFirst = (a: Hendelse, b: Hendelse): number =>
  a.opprettet.getTime() - b.opprettet.getTime() || a.offset - b.offset;

/**
 * Works out the chains among some events. A correction or an annulment names the event that it changes, in
 * `tidligereHendelseId`. That links the two if they are of the same type, whichever has the earlier timestamp. If the
 * links form a cycle, the link from the oldest event in the cycle is ignored.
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

  /** The event that this one changes, the event which that one changes, and so on. */
  predecessorsOf(hendelse: Hendelse): Hendelse[] {
    const found: Hendelse[] = [];
    for (let link = this.predecessor.get(hendelse); link; link = this.predecessor.get(link)) found.push(link);
    return found;
  }

  /** Every event that changes this one, directly or through others, nearest first. */
  successorsOf(hendelse: Hendelse): Hendelse[] {
    const found = [hendelse];
    for (const link of found) found.push(...(this.successors.get(link) ?? []));
    return found.slice(1);
  }

  /** The event's whole chain: its furthest predecessor, followed by all of that predecessor's successors. */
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
      const [oldest = link] = path.slice(path.indexOf(link)).sort(compareEventsOldestFirst);
      this.predecessor.delete(oldest);
    }
  }
}
