import type { z } from 'zod';
import { type AbonnentSettings, abonnentSettingsSchema } from './abonnent';
import {
  type ArbeidsflytSettings,
  arbeidsflytSettingsSchema,
  findMissingBehandlingSettings,
  findMissingOppgaveTopic,
} from './arbeidsflyt';
import {
  type CoreSettings,
  coreSettingsSchema,
  type DatabaseEnv,
  databaseSettingsSchema,
  enabledFlowsSchema,
  findMissingTokenSettings,
  findMissingTlsSettings,
} from './core';

export type EnvironmentVariables = Record<string, string | undefined>;

export interface ServiceConfig {
  core: CoreSettings;
  abonnent?: AbonnentSettings;
  arbeidsflyt?: ArbeidsflytSettings;
}

export class ConfigError extends Error {
  constructor(readonly problems: string[]) {
    super(['Bad settings:', ...problems.map((problem) => `  ${problem}`)].join('\n'));
  }
}

/** Lists with a default, which can be emptied. For any other setting, blank means not set. */
const MAY_BE_EMPTY = ['STENGTE_DAGER', 'UNNTATTE_ENHETER'];

export function withoutBlankSettings(env: EnvironmentVariables): Record<string, string> {
  const entries = Object.entries(env).map(([name, value]) => [name, value?.trim()] as const);
  return Object.fromEntries(
    entries.flatMap(([name, value]) =>
      value || (value === '' && MAY_BE_EMPTY.includes(name)) ? [[name, value]] : [],
    ),
  );
}

/** A topic under two of a flow's settings would be given to the wrong reader. */
function sharedTopics(settings: object = {}): string[] {
  const named = Object.entries(settings as Record<string, string | string[] | undefined>)
    .filter(([name]) => name.startsWith('TOPIC_'))
    .flatMap(([name, topics = []]) => [topics].flat().map((topic) => ({ name, topic })));
  return named.flatMap(({ name, topic }) => {
    const first = named.find((other) => other.topic === topic)?.name;
    return first === name ? [] : `${first} and ${name} must name different topics`;
  });
}

const problemsIn = (error?: z.ZodError): string[] =>
  (error?.issues ?? []).map(({ path, message }) => `${String(path[0])} ${message}`);

/** For a command that uses nothing but the database. */
export function readDatabaseSettings(env: EnvironmentVariables): DatabaseEnv {
  const { data, error } = databaseSettingsSchema.safeParse(withoutBlankSettings(env));
  if (!data) throw new ConfigError(problemsIn(error));
  return data;
}

/** Reads the settings of the flows that are to run, or throws a ConfigError that lists every bad one. */
export function readConfig(rawEnv: EnvironmentVariables): ServiceConfig {
  const env = withoutBlankSettings(rawEnv);
  const problems = new Set([...findMissingTlsSettings(env), ...findMissingTokenSettings(env)]);

  function read<T>(settings: z.ZodType<T>): T | undefined {
    const { data, error } = settings.safeParse(env);
    for (const problem of problemsIn(error)) problems.add(problem);
    return data;
  }

  const wanted = enabledFlowsSchema.safeParse(env.FLOWS).data ?? [];
  const core = read(coreSettingsSchema);
  const abonnent = wanted.includes('abonnent') ? read(abonnentSettingsSchema) : undefined;
  const arbeidsflyt = wanted.includes('arbeidsflyt') ? read(arbeidsflytSettingsSchema) : undefined;
  if (wanted.includes('arbeidsflyt'))
    for (const problem of [...findMissingOppgaveTopic(env), ...findMissingBehandlingSettings(env)])
      problems.add(problem);
  for (const problem of [abonnent, arbeidsflyt].flatMap(sharedTopics)) problems.add(problem);
  if (!core || problems.size > 0) throw new ConfigError([...problems]);
  return { core, abonnent, arbeidsflyt };
}
