// The JSON that the pages get. Only the type checker reads this file.

/** @typedef {"en" | "bg"} Language */

/** @typedef {string | {text: string, style?: "faint" | "strong", seat?: number}} Span */

/**
 * @typedef {{kind: "prose" | "heading" | "item", text: Span[]}} Line
 * @typedef {{kind: "table", numeric: boolean[], rows: Span[][][]}} Table
 * @typedef {Line | Table} Message
 */

/**
 * @typedef {object} Square
 * @property {string} name
 * @property {"start" | "object" | "toll" | "deck" | "blank"} kind
 * @property {number | null} object Its index among the objects.
 * @property {number | null} home The seat whose Start it is.
 */

/**
 * @typedef {object} Estate An object of the game: something that can be bought.
 * @property {number} square
 * @property {{number: number, name: string} | null} group
 * @property {{name: string, cost: number, fee: number}[]} levels
 */

/** @typedef {{name: string, colour: string, ink: string, isBot: boolean}} Player */

/**
 * @typedef {object} Plan What never changes in a game.
 * @property {string} title
 * @property {Square[]} squares
 * @property {Estate[]} objects
 * @property {Player[]} players
 * @property {number[]} eurobank The prize on each of its squares.
 * @property {[number, number]} dice The sides of the big die and of the small one.
 * @property {number} bonus What a Start pays.
 */

/**
 * @typedef {object} Placement Where the pawns, the money and the objects are.
 * @property {number} round
 * @property {(number | null)[]} squares By seat. A bankrupt has none.
 * @property {number[]} eurobank By seat.
 * @property {number[]} cash By seat.
 * @property {(number | null)[]} owners By object.
 * @property {number[]} levels By object.
 */

/**
 * @typedef {object} Terms The sums and the captions that the house rules make.
 * @property {number[]} prices By object.
 * @property {(number | null)[]} fees By square: an entry fee, or a toll.
 * @property {string[]} labels By object.
 * @property {(number | null)[]} worths By seat.
 * @property {string[]} statuses By seat.
 * @property {string} notes The rules' other variables.
 */

/** @typedef {{seat: number, big: number, small: number}} Throw */

/**
 * @typedef {object} Beat One episode of the game.
 * @property {number} id
 * @property {Line[]} lines
 * @property {Throw | null} dice
 * @property {[seat: number, square: number][]} walks
 * @property {string | null} card
 * @property {Placement} placement
 */

/**
 * @typedef {object} Choice
 * @property {string} value The move, or in a form the argument.
 * @property {string} label
 * @property {number | null} object
 * @property {number | null} player
 * @property {number | null} cash What an action would at once add to the player's cash.
 */

/**
 * @typedef {{min: number, max: number, step: number}} NumberRange
 * @typedef {{verb: string, range: NumberRange, label: string, own_labels: Record<string, string>}} NumberQuestion
 * @typedef {{name: string, label: string, buttons: Choice[]}} Action An action with no buttons has a form.
 */

/**
 * @typedef {object} Controls
 * @property {Span[]} question
 * @property {number | null} object
 * @property {string | null} throw The move that goes on to the throw.
 * @property {Choice[]} buttons
 * @property {NumberQuestion | null} number
 * @property {Action[]} actions
 * @property {string | null} form The action whose arguments are being asked for.
 */

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} label
 * @property {boolean} is_set
 * @property {boolean} is_reached Whether the fields before it are filled in.
 * @property {Choice[]} buttons
 * @property {NumberRange | null} range
 * @property {string[]} chosen
 */

/** @typedef {{title: string, fields: Field[], whole_move: string | null}} Form */

/**
 * @typedef {object} Scene What a screen shows. Players are given by their seats.
 * @property {Language} language
 * @property {number | null} seat
 * @property {Plan} plan
 * @property {Placement} placement
 * @property {Terms} terms
 * @property {Beat[]} beats
 * @property {number | null} lastRound
 * @property {number | null} deadline When the agreed minutes run out, in seconds since 1970.
 * @property {number | null} mover
 * @property {number[]} awaited
 * @property {boolean} isSealed
 * @property {number | null} stake The object that the pending question is about.
 * @property {Span[] | null} question At the end, it says who has won.
 * @property {Controls | null} controls
 * @property {string[]} cards
 * @property {string[]} secrets
 * @property {{winners: number[], standings: Table} | null} ending
 * @property {boolean} isHeld Whether the game waits for the host.
 * @property {boolean} waitsForDice Whether the host must enter a real board's dice.
 * @property {boolean} isSaved
 * @property {boolean} hides Whether the rules have anything that players keep from each other.
 * @property {boolean} allowsHints
 * @property {{number: number, text: string} | null} notice
 * @property {number[]} vacant The people's seats that nobody has taken.
 * @property {number} reissued How many links the host has replaced.
 */

/** @typedef {{at: number, error: string | null, training: number | null, screen: Scene}} View */

/** @typedef {{seat: number, token: string, link: string, code: string[], isLocal: boolean}} Invitation */

export {};
