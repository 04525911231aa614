import { isUtf8 } from 'node:buffer';
import { refusal } from './define.ts';

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** Node skips what is not Base64. The peers skip only line breaks, and require the padding. */
export function tryBase64(text: string): Buffer | undefined {
  const compact = text.replace(/[\r\n]/g, '');
  return compact.length % 4 === 0 && BASE64.test(compact) ? Buffer.from(compact, 'base64') : undefined;
}

export function fromBase64(text: string, index?: number): Buffer {
  const bytes = tryBase64(text);
  if (!bytes) throw refusal('the text is not standard Base64 with its padding', index);
  return bytes;
}

export function fromUtf8(bytes: Buffer, what: string): string {
  if (isUtf8(bytes)) return bytes.toString();
  const isUtf16 = ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));
  throw refusal(`${what} is not UTF-8 text${isUtf16 ? ' but UTF-16. Save it as UTF-8' : ''}`);
}
