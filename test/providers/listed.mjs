// The differences between two plans that docs/compatibility.md lists.
const KEEPS_OBJECT = ['update', 'no-op'];
/** A scenario's secrets contain "hush", or start with it in base64. Those that may never be stored say "fleeting". */
export const SECRET = /hush|aHVzaC|fleeting/;

export function isListed({ path, theirs, ours }, { plan }) {
  const { change } = Object.values(plan.changes).find(({ address }) => path.includes(`.${address}.`)) ?? {};
  if (path.startsWith('plans.text.')) return isListedText(theirs, ours);
  if (!change) return false;
  // An identity belongs to the object that exists.
  if (/\.(before_|after_)?identity(_schema_version)?(\.|$)/.test(path))
    return !KEEPS_OBJECT.includes(change.actions[0]);
  // A replacement marks what the schema calls sensitive.
  if (/^plans\.planned\..*\.sensitive_values\./.test(path)) return ours === true && change.actions.length === 2;
  // An object that is imported is stored with its dependencies.
  return /^plans\.prior\..*\.depends_on$/.test(path) && theirs === undefined && change.importing !== undefined;
}

/** Only loam hides the copy of a secret, and tells an empty string from null. Each of its lines must stand for one of Terraform's. */
function isListedText(theirs, ours) {
  // Lines that differ only in their order come whole.
  if (!theirs || !ours?.length || ours.some((line) => theirs.includes(line))) return false;
  const match = new RegExp(`^${ours.map(patternOfTheirs).join('\n')}$`, 's').exec(theirs.join('\n'));
  return match?.slice(1).every((hidden) => SECRET.test(hidden)) ?? false;
}

function patternOfTheirs(line) {
  if (/^ *- \w+ += "" -> null$/.test(line)) return String.raw` *# \(\d+ unchanged attributes? hidden\)`;
  const parts = line.replace(/~ (\w+ += )"" -> /, '+ $1').split('(sensitive value)');
  return parts.map((part) => part.replace(/\W/g, '\\$&')).join('(.+?)');
}
