---@meta
-- Europoly's API, for the Lua language server. Keep this file beside your scripts, and write
-- `---@type europoly.Rule` or `---@type europoly.Bot` above a script's `return`.

---@alias europoly.Why "fee"|"toll"|"card"|"rule"
---@alias europoly.Vars table<string, any>
---@alias europoly.Option string|integer|europoly.Player|europoly.Object
---A string, or both languages with a value for each `{blank}` in them.
---@alias europoly.Text string|{ en: string?, bg: string?, [string]: europoly.Blank|europoly.Blank[] }
---@alias europoly.Blank string|number|europoly.Player|europoly.Object|europoly.Square|europoly.Text
---One text for all the options, in which `{answer}` is the option; or a text under each option; or both.
---@alias europoly.Labels string|table<string|integer, europoly.Text>
---A text, or false for no line; or one of those under each option or face; or both.
---@alias europoly.Lines string|false|table<string|integer, europoly.Text|false>
---A first value: a number, a boolean, "player", "object", a list or a table of those, or `{ per_player = FIRST }`.
---@alias europoly.First integer|boolean|"player"|"object"|europoly.First[]|table<string, europoly.First>
---@alias europoly.Options (string|integer)[]|"objects"|"players"|"cards"
---@alias europoly.Range { min: integer, max: integer, step?: integer }
---An action's arguments by their names. One that is not yet chosen is nil.
---@alias europoly.Args table<string, any>
---@alias europoly.OtherRule { vars: europoly.Vars, params: table<string, any> }
---@alias europoly.Details { options?: europoly.Option[], min?: number, max?: number, object?: europoly.Object, amount?: number }

---@class europoly.Game
---@field round integer Counts from 1.
---@field current europoly.Player? Whose turn it is.
---@field players europoly.Player[] In seat order, the bankrupt too.
---@field objects europoly.Object[] In board order.
---@field params table<string, any> The rule's parameters.
---@field vars europoly.Vars The rule's `vars`.
local Game = {}

---@param colour string|europoly.Player
---@return europoly.Player
function Game:player(colour) end

---@param id string|europoly.Object
---@return europoly.Object
function Game:object(id) end

---@param index integer From 0, wrapping round the board.
---@return europoly.Square
function Game:square(index) end

---Whether no rule's `can_buy` forbids it.
---@param player europoly.Player
---@param object europoly.Object
---@return boolean
function Game:can_buy(player, object) end

---The entry fee after all hooks. A free object is taken to be the next player's.
---@param player europoly.Player
---@param object europoly.Object
---@return integer
function Game:fee(player, object) end

---The price after all hooks.
---@param player europoly.Player
---@param object europoly.Object
---@return integer
function Game:price(player, object) end

---The worth after all hooks.
---@param player europoly.Player
---@return integer
function Game:worth(player) end

---Another rule's values, to read; nil unless it is in force.
---@param name string
---@return europoly.OtherRule?
function Game:rule(name) end

---Rolls one of the rule's `dice` for nobody.
---@param die string
function Game:roll(die) end

---Puts one of the rule's `choices` to every player still in. Nobody sees an answer until all are given.
---@param choice string
---@param details? europoly.Details
function Game:ask_all(choice, details) end

---Ends the game.
---@param winner europoly.Player
---@param ... europoly.Player Those who share the win.
function Game:finish(winner, ...) end

---Adds a line to the log.
---@param text europoly.Text
function Game:say(text) end

---@class europoly.Player
---@field index integer In `game.players`.
---@field colour string
---@field cash integer
---@field worth integer Cash plus prices, before any hook.
---@field square europoly.Square
---@field eurobank integer The Eurobank square, from 0.
---@field skips integer Turns still to miss.
---@field bankrupt boolean
---@field objects europoly.Object[] In board order.
---@field next europoly.Player The next one still in, in order of play.
---@field vars europoly.Vars The rule's `player_vars`.
---@field secrets table<string, integer?> The rule's `secrets`; nil where whoever is being shown them cannot know.
---@field home europoly.Square Where the player began.
---@field hand string[]? The ids of their cards from the rule's `decks`; nil where whoever is being shown them cannot know.
---@field hand_size integer How many those are, which everybody knows.
---@field kept string[] The ids of the edition's cards that they keep.
local Player = {}

---Money from the bank.
---@param amount number
function Player:collect(amount) end

---A debt like any other.
---@param amount number
---@param creditor? europoly.Player The bank, unless given.
function Player:pay(amount, creditor) end

---@param squares integer Negative is backwards.
function Player:move(squares) end

---@param id string "home", or the next square ahead with this id.
function Player:go_to(id) end

---From one of the edition's decks, or from one of the rule's `decks` into the hand.
---@param deck string
function Player:draw(deck) end

---Shows a card of the hand, or one that is kept, and puts it away.
---@param card string
function Player:discard(card) end

---Hands a card to another player. Only those two see a card of the hand.
---@param card string
---@param to europoly.Player
function Player:give(card, to) end

---Another rule's `player_vars` for this player, to read; nil unless it is in force.
---@param name string
---@return europoly.OtherRule?
function Player:rule(name) end

---@param turns integer
function Player:skip(turns) end

---Played after this turn's end, unless the player has a turn to miss.
function Player:extra_turn() end

---For nothing, from whoever holds it, level and all.
---@param object europoly.Object
function Player:take(object) end

---Puts one of the rule's `choices` to the player, or asks for the arguments of one of its `actions`.
---@param choice string
---@param details? europoly.Details
function Player:ask(choice, details) end

---Rolls one of the rule's `dice`.
---@param die string
function Player:roll(die) end

---Shows everyone one of the player's `secrets`.
---@param secret string
function Player:reveal(secret) end

---Says something to this player alone.
---@param text europoly.Text
function Player:tell(text) end

---@class europoly.Object
---@field index integer In `game.objects`.
---@field id string
---@field price integer
---@field fee integer At its level, before any hook.
---@field level integer
---@field levels integer The highest level that it has.
---@field costs integer[] What each level costs.
---@field peers europoly.Object[] The objects of its group in board order, itself among them; with no group, itself alone.
---@field group string? As the edition gives it.
---@field owner europoly.Player?
---@field square europoly.Square
---@field vars europoly.Vars The rule's `object_vars`.
local Object = {}

---Makes it free again, and clears its level.
function Object:release() end

---For nothing. It must have an owner.
---@param level integer From 0 to `levels`.
function Object:set_level(level) end

---Another rule's `object_vars` for this object, to read; nil unless it is in force.
---@param name string
---@return europoly.OtherRule?
function Object:rule(name) end

---@class europoly.Square
---@field index integer From 0.
---@field id string
---@field kind "start"|"object"|"toll"|"deck"|"blank"
---@field object europoly.Object?

---@class europoly.Card
---@field id string
---@field deck string
---@field effect "collect"|"pay"|"collect_each"|"pay_each"|"pay_per_object"|"move"|"go_to"|"advance_to"|"skip"|"keep"|"text"
---@field amount integer?

---@class europoly.Step
---@field kind string "buy", "invest", "sell", "act", a choice's name, or ACTION.ARGUMENT.
---@field moves string[]
---@field object europoly.Object? What is at stake.
---@field amount integer? The sum at stake.
---@field min integer? The least number that answers it.
---@field max integer? The greatest.
---@field advice string? For a bot at a house rule's choice: the move that the rule advises.
---@field args europoly.Args? For a bot that is asked for an argument: those before it.

---@class europoly.Choice
---@field options? europoly.Options
---@field range? europoly.Range In place of `options`.
---@field when? (fun(game: europoly.Game, player: europoly.Player, option: any, step: europoly.Step): boolean?) Whether the option is open. Only the player learns that.
---@field labels? europoly.Labels What players read for the options.
---@field log? europoly.Lines|(fun(game: europoly.Game, player: europoly.Player, option: any, step: europoly.Step): europoly.Text|false|nil) With the blanks `{player}`, `{answer}`, `{object}` and `{amount}`.
---@field prompt? europoly.Text|(fun(game: europoly.Game, player: europoly.Player, step: europoly.Step): europoly.Text)
---@field advice? (fun(game: europoly.Game, player: europoly.Player, step: europoly.Step): (europoly.Option|number)?)
---@field on_answer? fun(game: europoly.Game, player: europoly.Player, option: any, step: europoly.Step) For `player:ask`.
---@field on_answers? fun(game: europoly.Game, answers: table<string, any>, step: europoly.Step) For `game:ask_all`; by colour.

---@class europoly.Action
---@field options? europoly.Options
---@field args? europoly.Argument[] In place of `options`; up to 6.
---@field limit? integer Uses in one turn, up to 20.
---@field when? (fun(game: europoly.Game, player: europoly.Player, option: any, is_complete: boolean?): boolean?) Whether the option is open now, or the arguments chosen so far.
---@field on_use fun(game: europoly.Game, player: europoly.Player, option: any) Gets the option, or the arguments.
---@field advice? (fun(game: europoly.Game, player: europoly.Player, args: europoly.Args): (europoly.Option|europoly.Args)?) An option or the arguments, or nil to go on.
---@field labels? europoly.Labels What players read for the options.
---@field log? europoly.Lines|(fun(game: europoly.Game, player: europoly.Player, option: any): europoly.Text|false|nil) With the blanks `{player}`, and `{answer}` or each argument.

---@class europoly.Argument
---@field name string Its key in `args`.
---@field options? europoly.Options One of these.
---@field range? europoly.Range Or a number.
---@field set? "objects" Or a list of objects.
---@field owner? string Whose objects can be chosen: "player", or the name of an earlier argument that is a player.
---@field min? integer The fewest objects of a set; 0 unless given.
---@field max? integer The most.
---@field prompt? europoly.Text|(fun(game: europoly.Game, player: europoly.Player, args: europoly.Args): europoly.Text) With the earlier arguments as blanks.
---@field labels? europoly.Labels What players read for the options.

---@class europoly.Die
---@field sides integer
---@field on_result fun(game: europoly.Game, player: europoly.Player?, face: integer) The player is nil after `game:roll`.
---@field log? europoly.Lines|(fun(game: europoly.Game, player: europoly.Player?, face: integer): europoly.Text|false|nil) With the blanks `{player}` and `{face}`.

---@class europoly.Parameter
---@field default number|boolean|string
---@field about europoly.Text A few words for `help`.

---@class europoly.Bot
---@field format? integer
---@field about? string
---@field decide fun(game: europoly.Game, me: europoly.Player, step: europoly.Step): string

---@class europoly.Rule
---@field format? integer The version of this API that the rule is written for; 1 unless given.
---@field players? integer[] The table sizes that it is for.
---@field about? europoly.Text One sentence for `help`.
---@field params? table<string, number|boolean|string|europoly.Parameter> Defaults, which users change with --set.
---@field vars? table<string, europoly.First> First values.
---@field player_vars? table<string, europoly.First> First values, for each player.
---@field object_vars? table<string, europoly.First> First values, for each object.
---@field choices? table<string, europoly.Choice> New decisions.
---@field actions? table<string, europoly.Action> What a player may do before the throw.
---@field secrets? table<string, integer> Each player is dealt a number from 1 to this.
---@field decks? table<string, table<string, integer>> The rule's own decks: the copies of each card.
---@field words? table<string, europoly.Text> What players read for the rule's names. They see only the variables that are here.
---@field dice? table<string, europoly.Die> New chance steps.
---@field can_buy? (fun(game: europoly.Game, player: europoly.Player, object: europoly.Object): boolean?) Return false to forbid the purchase.
---@field can_invest? (fun(game: europoly.Game, player: europoly.Player, object: europoly.Object): boolean?) Return false to forbid the investment.
---@field price? (fun(game: europoly.Game, player: europoly.Player, object: europoly.Object, amount: integer): number?) What buying costs.
---@field fee? (fun(game: europoly.Game, player: europoly.Player, object: europoly.Object, amount: integer): number?) The entry fee that `player` owes.
---@field sale_price? (fun(game: europoly.Game, player: europoly.Player, object: europoly.Object, amount: integer): number?) What the bank pays in a forced sale.
---@field toll? (fun(game: europoly.Game, player: europoly.Player, square: europoly.Square, amount: integer): number?) What a toll costs.
---@field start_bonus? (fun(game: europoly.Game, player: europoly.Player, square: europoly.Square, amount: integer): number?) What a Start pays.
---@field prize? (fun(game: europoly.Game, player: europoly.Player, amount: integer): number?) What a winning Eurobank square pays.
---@field card_amount? (fun(game: europoly.Game, player: europoly.Player, card: europoly.Card, amount: integer): number?) The sum on a money card.
---@field steps? (fun(game: europoly.Game, player: europoly.Player, big: integer, small: integer, steps: integer): number?) How far the throw moves the main pawn.
---@field worth? (fun(game: europoly.Game, player: europoly.Player, amount: integer): number?) The score when time runs out.
---@field on_setup? (fun(game: europoly.Game)) Once, when the order of play is settled.
---@field on_round? (fun(game: europoly.Game)) At the start of each round.
---@field on_turn? (fun(game: europoly.Game, player: europoly.Player)) Before the throw.
---@field on_turn_end? (fun(game: europoly.Game, player: europoly.Player)) When all that came of the throw is settled.
---@field on_roll? (fun(game: europoly.Game, player: europoly.Player, big: integer, small: integer): boolean?) After the throw; return false and neither pawn moves.
---@field on_pass? (fun(game: europoly.Game, player: europoly.Player, square: europoly.Square)) For each square crossed forwards without stopping.
---@field on_land? (fun(game: europoly.Game, player: europoly.Player, square: europoly.Square): boolean?) Before the square acts; return false and it does not.
---@field on_card? (fun(game: europoly.Game, player: europoly.Player, card: europoly.Card): boolean?) Before the card acts; return false and it does not.
---@field on_buy? (fun(game: europoly.Game, player: europoly.Player, object: europoly.Object)) After a purchase.
---@field on_invest? (fun(game: europoly.Game, player: europoly.Player, object: europoly.Object)) After an investment.
---@field on_sell? (fun(game: europoly.Game, player: europoly.Player, object: europoly.Object)) After a forced sale.
---@field on_decline? (fun(game: europoly.Game, player: europoly.Player, object: europoly.Object, why: "pass"|"cash"|"rule")) A free object was landed on and not bought.
---@field on_owner? (fun(game: europoly.Game, object: europoly.Object, old_owner: europoly.Player?)) After every change of owner.
---@field on_pay? (fun(game: europoly.Game, player: europoly.Player, amount: integer, why: europoly.Why, creditor: europoly.Player?)) After a debt is paid; the creditor is nil for the bank.
---@field on_short? (fun(game: europoly.Game, player: europoly.Player, amount: integer, why: europoly.Why, creditor: europoly.Player?)) Cash does not cover a debt; before any sale.
---@field on_ruin? (fun(game: europoly.Game, player: europoly.Player, creditor: europoly.Player?)) A debt is hopeless; before all is sold.
---@field on_bankrupt? (fun(game: europoly.Game, player: europoly.Player, creditor: europoly.Player?)) After a bankruptcy, if the game goes on.
---@field on_end? (fun(game: europoly.Game, ending: "last_standing"|"time"|"cap"|"rule", winners: europoly.Player[]): (europoly.Player[]|europoly.Player)?, europoly.Player?, europoly.Player?, europoly.Player?) Return other winners, as a list or one by one.
---@field label? (fun(game: europoly.Game, object: europoly.Object): europoly.Text|false|nil) A few letters for its square.
---@field status? (fun(game: europoly.Game, player: europoly.Player): europoly.Text|false|nil) A few words beside their cash.
