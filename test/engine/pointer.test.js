import {
  pointerBytes,
  pointerId,
  pointerText,
  pointerTo,
  STUB_NOTE_BYTES,
  stubNote,
} from '../../lib/engine/pointer.ts';

const SESSION = '00000000-0000-4000-8000-000000000001';
const resultOf = (tool, bytes) => ({
  call: { id: 'toolu_1', tool },
  output: { bytes, sha256: 'ab'.repeat(32) },
});

test('a pointer names the tool, the rule, the size, the hash and the way back', () => {
  expect(pointerText(pointerTo(resultOf('Bash', 5120), 'B2', SESSION))).toBe(
    `[winnow: Bash output cut, B2, 5120 bytes, sha256 abababab; see winnow recover ${SESSION} ${pointerId('toolu_1', 'ab'.repeat(32))}]`,
  );
});

test.each(['', 'Bash', 'mcp__db__query', 'é😀]\n'])(
  'pointerBytes is the real length for the tool %j',
  (tool) => {
    for (const bytes of [0, 9, 10, 999, 1000, 28_000, 28_001, 1_500_000]) {
      const pointer = pointerTo(resultOf(tool, bytes), 'C3', SESSION);
      expect(pointerBytes(resultOf(tool, bytes))).toBe(Buffer.byteLength(pointerText(pointer)));
      expect(pointerText(pointer)).toMatch(/^\[winnow: [^\]\n]+\]$/);
      expect(pointerText(pointer).includes('--lines')).toBe(bytes > 28_000);
      expect(STUB_NOTE_BYTES).toBe(Buffer.byteLength(stubNote(pointer)));
    }
  },
);
