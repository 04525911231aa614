import type { Review } from './entry.ts';
import { planHtml, type HtmlOptions } from './html.ts';
import script from '../page/main.ts?raw';
import style from '../page/style.css?raw';

export function planPage(review: Review, options: Omit<HtmlOptions, 'script' | 'style'>): string {
  return planHtml(review, { ...options, script, style });
}
