import { z } from 'zod';

/** Text that may be null, blank or left out, all of which give undefined. */
export const optionalTextSchema = z
  .string()
  .nullish()
  .transform((value) => (value?.trim() ? value : undefined));
