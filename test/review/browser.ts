// Opens a plan's page in Chromium. Set PAGE_SCREENSHOTS to a folder to keep pictures of it.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';

const OFFLINE = [
  'disable-gpu',
  'disable-quic',
  'no-first-run',
  'disable-background-networking',
  'disable-component-update',
  'disable-sync',
];

export function launch() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: OFFLINE.map((flag) => `--${flag}`) });
}

export async function keepPicture(page, name) {
  const folder = process.env.PAGE_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}

/** The background's lightness, and the texts whose contrast is under WCAG's 4.5. */
export function measureContrast() {
  const pen = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const luminance = (color) => {
    pen.fillStyle = color;
    pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = Array.from(pen.getImageData(0, 0, 1, 1).data, (byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (element) => {
    if (element instanceof SVGTextElement) return getComputedStyle(element.parentElement.querySelector('rect')).fill;
    const { backgroundColor } = getComputedStyle(element);
    return backgroundColor === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : backgroundColor;
  };
  const texts = [...document.querySelectorAll('body :not(script, title, option, noscript)')].filter((element) =>
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()),
  );
  const faint = texts.filter((element) => {
    const { color, fill } = getComputedStyle(element);
    const [a, b] = [luminance(element instanceof SVGTextElement ? fill : color), luminance(behind(element))];
    return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05) < 4.5;
  });
  return {
    isDark: luminance(behind(document.body)) < 0.5,
    measured: texts.length,
    faint: faint.map(({ textContent }) => textContent),
  };
}
