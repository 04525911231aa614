export * from './within.ts';
export * from './files.ts';
export * from './write-atomically.ts';
export * from './rename.ts';
