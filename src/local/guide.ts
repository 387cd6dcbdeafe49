import { join } from 'node:path';
import { dateInOslo } from '../domain/dates';
import type { LocalStackConfig } from './plan';
import { installedProgramPath } from './programs';
import { sampleJournalpost } from './samples';

export interface StartupGuideFacts {
  /** Holds a token for the drift API. */
  tokenFile?: string;
  /** Someone that the PDL in use has. The simulator takes anyone. */
  fnr?: string;
  protectedFnr: string;
  logFile: string;
  envFile: string;
}

/** The addresses, and what to try next. */
export function startupGuideText(
  { config, navUrl, simulator, dataFolder, postgres, temporal, kafka, envFileFor }: LocalStackConfig,
  { tokenFile, fnr = '15412650015', protectedFnr, logFile, envFile }: StartupGuideFacts,
  heldId: string | undefined,
): string {
  const { core } = config;
  const api = `http://localhost:${core.PORT}`;
  const drift = `curl -H "Authorization: Bearer $TOKEN" ${api}/api/drift`;
  const today = dateInOslo(new Date());
  const makeEvent = (event: object): string | undefined =>
    config.abonnent &&
    `curl ${navUrl}/rest/api/pdl/leesah -H 'Content-Type: application/json' -d '${JSON.stringify({ ...event, endringstype: 'OPPRETTET' })}'`;
  const kcat = kafka ? installedProgramPath('kcat') : 'kcat';
  const { withheld } = envFileFor(config);
  const secrets = withheld.length > 0 ? ` (export ${withheld.join(', ')} first)` : '';
  const addresses = {
    'Drift page': tokenFile && `${api}/drift`,
    'Temporal UI': core.TEMPORAL_UI_URL,
    'Drift API': `${api}/swagger`,
    [simulator ? 'Simulator' : 'VTP']: navUrl,
    Kafka: core.KAFKA_BROKERS.join(','),
    'Leesah topic': config.abonnent?.TOPIC_LEESAH,
    Temporal: core.TEMPORAL_ADDRESS,
    // One that was given may hold a password.
    PostgreSQL: postgres && core.DB_URL,
    Data: dataFolder,
    Log: logFile,
  };
  const suggestions = {
    'Take a token for the drift API, which operators use': tokenFile && `export TOKEN=$(cat '${tokenFile}')`,
    'Register a birth, for a mother that was just made in VTP':
      !simulator && makeEvent({ type: 'fødselshendelse', fnrMor: fnr, foedselsdato: today }),
    'Register a death': makeEvent({ type: 'dødshendelse', fnr, doedsdato: today }),
    'One more death is held for a day. See its workflow asleep in Temporal':
      heldId &&
      `${temporal ? installedProgramPath('temporal') : 'temporal'} workflow describe --address ${core.TEMPORAL_ADDRESS} -n ${core.TEMPORAL_NAMESPACE} -w hendelse-${heldId}`,
    'Run that death now': heldId && `${drift}/hendelser/${heldId}/kjoer-naa -X POST`,
    'Send a letter, which gets an oppgave':
      config.arbeidsflyt &&
      `echo '${sampleJournalpost('JOARK-800000001', '15412650015')}' | ${kcat} -P -b ${core.KAFKA_BROKERS.join(',')} -t ${config.arbeidsflyt.TOPIC_JOURNALPOST[0] ?? ''}`,
    'Search for a person with a protected address, which is refused': `${drift}/soek -d '{"ident":"${protectedFnr}"}'`,
    [`Run the service's own commands, such as \`hendelsesflyt check\`${secrets}`]: `hendelsesflyt() { node --env-file='${envFile}' '${join(__dirname, '../cli.js')}' "$@"; }`,
  };
  return [
    '\nReady.',
    ...Object.entries(addresses).flatMap(([name, address]) =>
      address ? `  ${name.padEnd(12)} ${address}` : [],
    ),
    '\nThings to try in another terminal. Each step that the service takes is printed here.',
    ...Object.entries(suggestions).flatMap(([title, command]) =>
      command ? `\n${title}:\n  ${command}` : [],
    ),
    '\nCtrl-C stops everything. The data is kept until `npm start -- --reset`.\n',
  ].join('\n');
}
