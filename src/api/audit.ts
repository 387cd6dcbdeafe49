import { z } from 'zod';
import { searchAuditLog } from '../store/audit';
import type { Database } from '../store/database';
import * as field from './fields';
import { findPersonInAllFlows, type PersonLookUp } from './person';
import { type DriftApiRoute, defineRoute } from './route';

export const auditEntrySchema = z.object({
  tidspunkt: z.date(),
  utfoertAv: z.string(),
  handling: z.string(),
  request: z.string(),
  objekt: z.string().nullable().meta({ description: 'Null when there were several, or none' }),
  antall: z
    .int()
    .meta({ description: 'How many events, posts or dead letters. In a search by person, of theirs' }),
  avvist: z.boolean().meta({ description: 'The access check refused it, or a part of its list' }),
  begrunnelse: z.string().nullable(),
});

const body = field.optionalReasonBodySchema
  .extend({
    ident: field.optionalFieldSchema(field.identSchema),
    utfoertAv: field.optionalFieldSchema(field.shortTextSchema),
    ...field.periodFilterFields,
    limit: field.pageLimitSchema,
    cursor: field.pageCursorSchema(z.int()),
  })
  .refine(
    ({ ident, utfoertAv, fra, til }) => ident ?? utfoertAv ?? fra ?? til,
    'needs ident, utfoertAv, fra or til',
  )
  .refine(...field.periodInOrderCheck());

export function auditRoutes(db: Database, flows: { findPerson: PersonLookUp }[]): DriftApiRoute[] {
  return [
    defineRoute({
      method: 'post',
      path: '/audit/soek',
      summary:
        'Who has looked at or changed what, an item for each request. A birth is found under the parents too. Checked and audited',
      body,
      answer: field.pagedListSchema(auditEntrySchema).extend({ advarsel: field.searchWarningSchema }),
      async handle({ body: { ident, limit, cursor, ...filter }, audit }) {
        const person = ident ? await findPersonInAllFlows(flows, ident) : undefined;
        const page = await searchAuditLog(db.sql, { ...filter, person }, { after: cursor, limit: limit + 1 });
        await audit(db.sql, 'search', [
          { objekt: null, ident: ident ?? null, andreIdenter: person?.identer },
        ]);
        return { ...field.toPageWithCursor(page, limit, ({ id }) => id), advarsel: person?.advarsel ?? null };
      },
    }),
  ];
}
