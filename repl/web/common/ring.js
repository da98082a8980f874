// Where the squares lie: a ring of cells, shaped to the room and to the length of the names.

/**
 * @typedef {object} Ring
 * @property {number} columns
 * @property {number} rows
 * @property {number} rowHeight In pixels, as is the font's size.
 * @property {number} fontSize
 * @property {boolean} isCompact Whether a square has only two lines.
 */

/** @typedef {{column: number, row: number}} Cell Both count from 0. */

const SMALLEST_FONT = 12;
const LARGEST_COMPACT_FONT = 14;
/** A square ring has the corners that an edition's author meant, so it may have this much of the best text's size. */
const SQUARE_RING_ALLOWANCE = 0.8;
/** Text is no larger than this share of the board's height, so that a square has some air. */
const LARGEST_FONT_SHARE = 1 / 44;
const FEWEST_CELLS_A_SIDE = 4;
/** On a narrower board, in pixels, whole squares would leave no middle. */
const NARROWEST_ROOMY_BOARD = 520;
// These are in ems.
const HEIGHT_WITH_A_PAWN = 6;
const ROOMY_HEIGHT = 4.3;
const COMPACT_HEIGHT = 2.75;
const PADDING = 0.7;
/** A square is wide enough for its terms, and no wider than a long word needs. */
const NARROWEST_TEXT = 4.6;
const WIDEST_TEXT = 7.5;

/**
 * The ring with the largest text, or a square one that comes close. If no ring has room for whole squares, it is the
 * squarest one whose names can be read, and it may be taller than `height`.
 * @param {number} squares
 * @param {{width: number, height: number}} room
 * @param {number} longestWord In ems.
 * @returns {Ring}
 */
export function chooseRing(squares, { width, height }, longestWord) {
  const textWidth = Math.min(Math.max(longestWord, NARROWEST_TEXT), WIDEST_TEXT) + PADDING;
  const sides = Math.max(Math.ceil(squares / 2) + 2, 2 * FEWEST_CELLS_A_SIDE);
  const shapes = [];
  for (let columns = FEWEST_CELLS_A_SIDE; sides - columns >= FEWEST_CELLS_A_SIDE; columns++) {
    const rows = sides - columns;
    const fittingFont = width / columns / textWidth;
    const roomyFont = Math.min(fittingFont, height / rows / ROOMY_HEIGHT);
    shapes.push({ columns, rows, fittingFont, roomyFont });
  }

  const best = shapes.reduce((one, other) => (other.roomyFont > one.roomyFont ? other : one));
  if (best.roomyFont >= SMALLEST_FONT && width >= NARROWEST_ROOMY_BOARD) {
    const wantedFont = Math.max(Math.min(best.roomyFont, LARGEST_FONT_SHARE * height), SMALLEST_FONT);
    const enough = Math.max(SQUARE_RING_ALLOWANCE * wantedFont, SMALLEST_FONT);
    const square = shapes.find((shape) => shape.columns === shape.rows && shape.roomyFont >= enough);
    const { columns, rows, roomyFont } = square ?? best;
    return { columns, rows, rowHeight: height / rows, fontSize: Math.min(roomyFont, wantedFont), isCompact: false };
  }

  const legible = shapes.filter((shape) => shape.fittingFont >= SMALLEST_FONT && shape.columns <= shape.rows);
  const { columns, rows, fittingFont } = legible.at(-1) ?? shapes[0];
  const wantedFont = Math.min(fittingFont, height / rows / COMPACT_HEIGHT, LARGEST_COMPACT_FONT);
  const fontSize = Math.max(wantedFont, SMALLEST_FONT);
  return { columns, rows, rowHeight: Math.max(height / rows, COMPACT_HEIGHT * fontSize), fontSize, isCompact: true };
}

/**
 * Whether a pawn can stand on a square without hiding its text. Otherwise it stands at the inner edge.
 * @param {Ring} ring
 */
export function hasRoomForPawns({ isCompact, rowHeight, fontSize }) {
  return !isCompact && rowHeight >= HEIGHT_WITH_A_PAWN * fontSize;
}

/**
 * The cell of each square, clockwise from the top left. Cells that are left over are spread out.
 * @param {Ring} ring
 * @param {number} squares
 * @returns {Cell[]}
 */
export function cellsOf({ columns, rows }, squares) {
  const half = [
    ...Array.from({ length: columns - 1 }, (_, column) => ({ column, row: 0 })),
    ...Array.from({ length: rows - 1 }, (_, row) => ({ column: columns - 1, row })),
  ];
  const opposite = half.map(({ column, row }) => ({ column: columns - 1 - column, row: rows - 1 - row }));
  const all = [...half, ...opposite];
  return Array.from({ length: squares }, (_, square) => all[Math.floor((square * all.length) / squares)]);
}

/**
 * The width of the widest of `texts`, in ems.
 * @param {string[]} texts
 * @param {string} fontFamily
 */
export function widest(texts, fontFamily) {
  const SIZE = 100;
  const context = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  context.font = `600 ${SIZE}px ${fontFamily}`;
  return Math.max(0, ...texts.map((text) => context.measureText(text).width)) / SIZE;
}
