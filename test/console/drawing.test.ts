import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lanesOf, rowsOf } from "../../web/chain/layout.ts";
import { mostTelling } from "../../web/chain/paths.ts";
import { shortId } from "../../web/chain/wording.ts";
import { reveal, spelledOut } from "../../web/lib/reveal.ts";

test.for([
  ["p\u0430ypal", "p\u0430[U+0430]ypal"],
  ["\u0410\u0421\u0415", "\u0410\u0421\u0415[U+0410 U+0421 U+0415]"],
  ["pay \u0410\u0421\u0415 today", "pay \u0410\u0421\u0415[U+0410 U+0421 U+0415] today"],
  ["a@m\u0131crosoft.example", "a@m\u0131[U+0131]crosoft.example"],
  ["\uff11000", "\uff11[U+FF11]000"],
  ["a\u00a0b\rc\u{e0041}", "a[U+00A0]b[U+000D]c[U+E0041]"],
  [`e${"\u0301".repeat(5)}`, `e${"\u0301".repeat(3)}[U+0301 U+0301]`],
])("marks what hides in %j", ([text, shown]) => expect(spelledOut(reveal(text))).toBe(shown));

test.for(["Grüße aus Köln, à bientôt…", "Ваш заказ уже в пути.", "ご注文ありがとうございます。", "two\n\tlines"])(
  "leaves %j alone",
  (text) => expect(reveal(text)).toEqual([{ text, kind: "plain" }]),
);

test("revealing loses no character, and passes none that is invisible", async () => {
  const texts = fc.string({
    unit: fc.oneof(fc.string({ unit: "binary", maxLength: 1 }), fc.constantFrom(..." \r\u200d\u202ea")),
  });
  await fc.assert(
    fc.property(texts, (text) => {
      expect(reveal(text).reduce((whole, piece) => whole + piece.text, "")).toBe(text);
      expect(spelledOut(reveal(text))).not.toMatch(/[\p{Cf}\r\0]/u);
    }),
    { seed: 1 },
  );
});

test.for([
  ["call-1-7db7747086b30a783a", "call-2-7db7747086b30a783a"],
  ["call-2bi-7db7747086b30a783a", "call-2bj-7db7747086b30a783a"],
  ["toolu_01A09q90qw90lq917835lq9", "toolu_01A09q90qw90lq917835lq8"],
])("%s and %s are still told apart when shortened", ([one, other]) => {
  expect(shortId(one)).not.toBe(shortId(other));
  expect(shortId(one).length).toBeLessThan(16);
});

test("folding keeps every step in order, shows the most telling, and bounds the rows", async () => {
  const step = fc.record({
    run: fc.constantFrom(..."abcdefghij"),
    decision: fc.constantFrom("allow", "allow", "allow", "warn", "block"),
    labels: fc.subarray(["private", "untrusted"]),
  });
  await fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 600, size: "max" }), (drawn) => {
      const steps = drawn.map((one, seq) => ({ ...one, seq, key: `c${seq}`, kind: "call" }));
      const rows = rowsOf(steps, steps[0], [], new Set());
      const shown = rows.flatMap((row) => row.step ?? []);
      expect(rows.flatMap((row) => row.step ?? row.folded)).toEqual(steps);
      expect(shown).toContain(mostTelling(steps) ?? steps[0]);
      expect(rows.length).toBeLessThan(100);
      expect([...lanesOf(rows).keys()]).toEqual([...new Set(shown.map(({ run }) => run))]);
    }),
    { seed: 1, numRuns: 40 },
  );
});
