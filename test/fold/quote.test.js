import { Shelf } from '../../lib/engine/quote.ts';

test('a full shelf shortens its oldest quotes, but not the first or the newest', () => {
  const shelf = new Shelf();
  const text = `START ${'x'.repeat(40_000)} END`;
  const quotes = Array.from({ length: 1000 }, () => shelf.add('prompt', text, ''));
  expect([quotes[0].text, quotes.at(-1).text]).toEqual([text, text]);
  expect(quotes[1]).toMatchObject({
    text: expect.stringMatching(/^START/),
    end: '',
    bytes: text.length,
  });
  expect(quotes.reduce((sum, quote) => sum + quote.text.length, 0)).toBeLessThan(4e6);
});
