// The differences between two plans that docs/compatibility.md lists.
const KEEPS_OBJECT = ['update', 'no-op'];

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

/** Only loam hides the copy of a secret, and tells an empty string from null. */
function isListedText(theirs, ours) {
  if (!theirs || !ours?.length) return false;
  return ours.every((line) => /\(sensitive value\)|= "" ->/.test(line));
}
