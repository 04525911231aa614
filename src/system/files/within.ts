import { isAbsolute, relative, sep } from 'node:path';

/** By their names alone. A folder is within itself. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}
