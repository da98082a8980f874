// What the pages themselves say. All that is said of a game comes from the server, already in words.

/** @import { Language } from "./types.js" */

const en = {
  otherLanguage: "Български",
  otherLanguageInShort: "БГ",
  round: "Round {round}",
  roundOf: "Round {round} of {last}",
  lastRound: "last round",
  wordmark: "Europoly",
  board: "The board",
  players: "The players",
  log: "The log",
  eurobank: "Eurobank",
  dice: "The dice show {big} and {small}",
  bot: "a bot",
  you: "you",
  toMove: "to move",
  worth: "worth",
  price: "Price",
  fee: "Entry fee",
  toll: "Toll",
  bonus: "Bonus",
  owner: "Owner",
  group: "Group",
  free: "nobody yet",
  cost: "Cost",
  feeInShort: "Fee",
  drawsCard: "Whoever lands here draws a card.",
  standingHere: "Here: {players}",
  close: "Close",
  and: " and ",

  key: "Key",
  keyPrice: "a free object's price",
  keyOwner: "the owner, and the entry fee",
  keyGroup: "the number of a group",
  keyHouse: "a house or a level",
  keyPawn: "a pawn; play goes clockwise",
  keyMistake: "a mistake; a number counts several",

  rules: "Rules",
  settings: "Settings",
  pace: "Pace",
  slow: "Slow",
  normal: "Normal",
  fast: "Fast",
  instant: "At once",
  theme: "Look",
  system: "As the device",
  light: "Light",
  dark: "Dark",

  yourMove: "Your move",
  roll: "Throw the dice",
  goOn: "Go on to the throw",
  back: "Back",
  cancel: "Cancel",
  confirm: "Confirm",
  less: "Less",
  more: "More",
  number: "Your number",
  slider: "{label} (slider)",
  corrected: "That number is not possible. The nearest is {number}.",
  nothing: "Nothing to choose here.",
  fillInFirst: "Choose above first.",
  notAllowed: "The rules do not allow these terms.",
  orTouchBoard: "You can also touch a marked square.",
  sealed: "Nobody sees your answer until all have answered.",
  sealedGiven: "Your answer is sealed.",
  sealedByAll: "Sealed answers are being given.",
  state: "The game now",
  hint: "Hint",
  thinking: "Thinking…",
  forYou: "For your eyes only",
  yourCards: "Your cards",
  waiting: "Waiting for {players}…",
  playing: "The game goes on…",
  skip: "Skip",
  botsAlone: "Only bots are in the game.",
  finish: "Play to the end",
  training: "The expert is learning these rules. That takes about a minute, and only the first time.",
  failed: "The game has met an error",
  held: "The game waits for the host.",
  hostsDice: "The host enters the dice and the cards.",
  passScreen: "Pass the screen to {players}. The others should look away.",
  itIsMe: "I am {player}",
  gameOver: "Game over",
  youWin: "You win!",
  review: "Review the game",
  newGame: "New game",

  invite: "Scan your code to take your seat",
  inviteLocal: "Take your seats",
  localOnly: "Phones can scan these codes only if the table is started with --lan.",
  code: "The QR code of {player}",
  playHere: "Play on this screen",
  ownTab: "Open in a new tab",

  noAnswer: "The table does not answer.",
  offline: "The table does not answer. Trying again…",
  unsaved: "The game goes on, but the host's machine cannot save it.",
  badLink: "This link does not open the table. Ask the host for a new one.",

  reviewTitle: "a game reviewed",
  reviewing: "The expert is going through the game…",
  play: "Play",
  pause: "Pause",
  forward: "Forward",
  point: "The point in the game",
  chances: "Each player's chance of winning",
  chance: "chance",
  roundAxis: "round",
  accounts: "Luck and decisions",
};

/** @typedef {typeof en} Words */

/** @type {Words} */
const bg = {
  otherLanguage: "English",
  otherLanguageInShort: "EN",
  round: "Кръг {round}",
  roundOf: "Кръг {round} от {last}",
  lastRound: "последен кръг",
  wordmark: "ЕвроПолия",
  board: "Дъската",
  players: "Играчите",
  log: "Дневникът",
  eurobank: "Евробанк",
  dice: "Заровете показват {big} и {small}",
  bot: "бот",
  you: "ти",
  toMove: "на ход",
  worth: "състояние",
  price: "Цена",
  fee: "Входна такса",
  toll: "Такса",
  bonus: "Премия",
  owner: "Собственик",
  group: "Група",
  free: "още никой",
  cost: "Цена",
  feeInShort: "Такса",
  drawsCard: "Който стъпи тук, тегли карта.",
  standingHere: "Тук: {players}",
  close: "Затвори",
  and: " и ",

  key: "Легенда",
  keyPrice: "цена на свободен обект",
  keyOwner: "собственик и входна такса",
  keyGroup: "номер на група",
  keyHouse: "къща или ниво",
  keyPawn: "пионка; ходи се по часовника",
  keyMistake: "грешка; числото брои няколко",

  rules: "Правила",
  settings: "Настройки",
  pace: "Темпо",
  slow: "Бавно",
  normal: "Нормално",
  fast: "Бързо",
  instant: "Веднага",
  theme: "Изглед",
  system: "Като устройството",
  light: "Светъл",
  dark: "Тъмен",

  yourMove: "Твой ред е",
  roll: "Хвърли заровете",
  goOn: "Към хвърлянето",
  back: "Назад",
  cancel: "Откажи",
  confirm: "Потвърди",
  less: "По-малко",
  more: "Повече",
  number: "Твоето число",
  slider: "{label} (плъзгач)",
  corrected: "Това число не е възможно. Най-близкото е {number}.",
  nothing: "Тук няма какво да се избере.",
  fillInFirst: "Първо избери по-горе.",
  notAllowed: "Правилата не позволяват тези условия.",
  orTouchBoard: "Може и да докоснеш отбелязано поле.",
  sealed: "Никой не вижда отговора ти, докато не отговорят всички.",
  sealedGiven: "Отговорът ти е запечатан.",
  sealedByAll: "Дават се тайни отговори.",
  state: "Играта сега",
  hint: "Съвет",
  thinking: "Мисля…",
  forYou: "Само за теб",
  yourCards: "Твоите карти",
  waiting: "Чакаме {players}…",
  playing: "Играта продължава…",
  skip: "Прескочи",
  botsAlone: "В играта са само ботове.",
  finish: "Доиграй до края",
  training: "Експертът учи тези правила. Това отнема около минута, и то само първия път.",
  failed: "В играта възникна грешка",
  held: "Играта чака домакина.",
  hostsDice: "Домакинът въвежда заровете и картите.",
  passScreen: "Подай екрана на {players}. Останалите да не гледат.",
  itIsMe: "Аз съм {player}",
  gameOver: "Край на играта",
  youWin: "Ти печелиш!",
  review: "Разбор на играта",
  newGame: "Нова игра",

  invite: "Сканирай своя код, за да седнеш",
  inviteLocal: "Заемете местата си",
  localOnly: "Телефон може да сканира кодовете само ако масата е пусната с --lan.",
  code: "QR кодът на {player}",
  playHere: "Играй на този екран",
  ownTab: "Отвори в нов раздел",

  noAnswer: "Масата не отговаря.",
  offline: "Масата не отговаря. Опитваме отново…",
  unsaved: "Играта продължава, но машината на домакина не може да я запази.",
  badLink: "Тази връзка не отваря масата. Поискай нова от домакина.",

  reviewTitle: "разбор на игра",
  reviewing: "Експертът разглежда играта…",
  play: "Пусни",
  pause: "Пауза",
  forward: "Напред",
  point: "Моментът от играта",
  chances: "Шансът за победа на всеки играч",
  chance: "шанс",
  roundAxis: "кръг",
  accounts: "Късмет и решения",
};

/** The words in the page's language. */
export const words = { ...en };

/** @param {Language} language */
export function speak(language) {
  Object.assign(words, language === "bg" ? bg : en);
  document.documentElement.lang = language;
}

/**
 * Fills the `{blanks}` of a template in one pass, so that braces in a value stay text.
 * @param {string} template
 * @param {Record<string, string | number>} values
 */
export function format(template, values) {
  return template.replace(/\{(\w+)\}/g, (blank, name) => String(values[name] ?? blank));
}

/** @param {string[]} names */
export function listed(names) {
  const last = names.at(-1) ?? "";
  return names.length > 1 ? names.slice(0, -1).join(", ") + words.and + last : last;
}

/** @param {string} text A file's name at its beginning is left alone. */
export function capitalised(text) {
  return text.replace(/^\p{Ll}(?!\S*\.lua)/u, (letter) => letter.toUpperCase());
}
