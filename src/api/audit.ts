import { z } from 'zod';
import { searchAudit } from '../store/audit';
import type { Database } from '../store/database';
import * as field from './fields';
import type { FindPerson } from './person';
import { type Route, route } from './route';

const entry = z.object({
  tidspunkt: z.date(),
  utfoertAv: z.string(),
  handling: z.string(),
  request: z.string(),
  objekt: z.string().nullable(),
  begrunnelse: z.string().nullable(),
});

const body = field.withOptionalReason
  .extend({
    ident: field.optional(field.ident),
    utfoertAv: field.optional(field.shortText),
    ...field.period,
    limit: field.limit,
    cursor: field.cursor(z.int()),
  })
  .refine(
    ({ ident, utfoertAv, fra, til }) => ident ?? utfoertAv ?? fra ?? til,
    'needs ident, utfoertAv, fra or til',
  )
  .refine(...field.inOrder());

export function auditRoutes(db: Database, flows: { findPerson: FindPerson }[]): Route[] {
  return [
    route({
      method: 'post',
      path: '/audit/soek',
      summary:
        'Who has looked at or changed what, newest first. A birth is found under the parents too. Audited',
      body,
      answer: field.listOf(entry).extend({ advarsel: field.advarsel }),
      async handle({ body: { ident, limit, cursor, ...filter }, audit }) {
        const found = ident ? await Promise.all(flows.map((flow) => flow.findPerson(ident))) : [];
        const person = ident
          ? {
              identer: found.flatMap(({ identer }) => identer),
              objekter: found.flatMap(({ objekter }) => objekter),
            }
          : undefined;
        const page = await searchAudit(db.sql, { ...filter, person }, { after: cursor, limit: limit + 1 });
        await audit(db.sql, 'search', [
          { objekt: null, ident: ident ?? null, andreIdenter: person?.identer },
        ]);
        const advarsel = found.flatMap((person) => person.advarsel ?? []).join('. ') || null;
        return { ...field.paged(page, limit, ({ id }) => id), advarsel };
      },
    }),
  ];
}
