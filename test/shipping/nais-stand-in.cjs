#!/usr/bin/env node
// Stands in for the `nais` command. The clusters are a JSON file, and the shape of a status is from nais/cli's source.
const { readFileSync, writeFileSync } = process.getBuiltinModule('node:fs');
const { parseArgs } = process.getBuiltinModule('node:util');

const text = { type: 'string' };
const options = {
  team: text,
  environment: text,
  output: text,
  set: text,
  mixin: text,
  wait: { type: 'boolean' },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const nais = JSON.parse(readFileSync(process.env.NAIS_STATE, 'utf8'));
const place = `${values.team} ${values.environment}`;

if (positionals.join(' ') === `app status hendelsesflyt-${process.env.FLOW}` && values.output === 'json') {
  if (!nais.groups[place]) process.exit(1);
  console.log(JSON.stringify({ instanceGroups: nais.groups[place] }));
} else if (positionals[0] === 'apply' && values.mixin) {
  nais.alerts = readFileSync(positionals[1], 'utf8') + readFileSync(values.mixin, 'utf8');
} else if (positionals.join(' ') === `apply .nais/${process.env.FLOW}.yaml`) {
  const image = values.set.replace('spec.image=', '');
  const group = (readyInstances) => ({ image, readyInstances, desiredInstances: 2 });
  const old = nais.groups[place] ?? [];
  nais.groups[place] = {
    works: [group(2)],
    'never begins': old,
    crashes: [group(0)],
    'leaves old replicas': [group(2), ...old],
  }[nais.rollout];
  nais.applied.push(place);
} else {
  process.exit(2);
}
writeFileSync(process.env.NAIS_STATE, JSON.stringify(nais));
