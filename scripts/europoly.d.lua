---@meta
-- Europoly's API, for the Lua language server. Keep this file beside your scripts, and write
-- `---@type europoly.Rule` or `---@type europoly.Bot` above a script's `return`.

---@alias europoly.Why "fee"|"toll"|"card"|"rule"
---@alias europoly.Vars table<string, any>
---@alias europoly.Option string|integer|europoly.Player|europoly.Object
---A string, or both languages with a value for each `{blank}` in them.
---@alias europoly.Text string|{ en: string?, bg: string?, [string]: string|number|europoly.Player|europoly.Object|europoly.Square }
---@alias europoly.Details { options?: europoly.Option[], min?: number, max?: number, object?: europoly.Object, amount?: number }

---@class europoly.Game
---@field round integer Counts from 1.
---@field current europoly.Player? Whose turn it is.
---@field players europoly.Player[] In seat order, the bankrupt too.
---@field objects europoly.Object[] In board order.
---@field params table<string, any> The rule's parameters.
---@field vars europoly.Vars The rule's `vars`.
local Game = {}

---@param colour string
---@return europoly.Player
function Game:player(colour) end

---@param id string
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
---@return { vars: europoly.Vars, params: table<string, any> }?
function Game:rule(name) end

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

---@param deck string
function Player:draw(deck) end

---@param turns integer
function Player:skip(turns) end

---Played after this turn's end, unless the player has a turn to miss.
function Player:extra_turn() end

---For nothing, from whoever holds it, level and all.
---@param object europoly.Object
function Player:take(object) end

---Puts one of the rule's `choices` to the player.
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

---@class europoly.Square
---@field index integer From 0.
---@field id string
---@field kind "start"|"object"|"toll"|"deck"|"blank"
---@field object europoly.Object?

---@class europoly.Card
---@field id string
---@field deck string
---@field effect "collect"|"pay"|"collect_each"|"pay_each"|"pay_per_object"|"move"|"go_to"|"skip"|"text"
---@field amount integer?

---@class europoly.Step
---@field kind string "buy", "invest", "sell", "act" or a choice's name.
---@field moves string[]
---@field object europoly.Object? What is at stake.
---@field amount integer? The sum at stake.
---@field min integer? The least number that answers it.
---@field max integer? The greatest.
---@field advice string? For a bot at a house rule's choice: the move that the rule advises.

---@class europoly.Choice
---@field options? (string|integer)[]|"objects"|"players"
---@field range? { min: integer, max: integer, step?: integer } In place of `options`.
---@field prompt? europoly.Text|(fun(game: europoly.Game, player: europoly.Player, step: europoly.Step): europoly.Text)
---@field advice? (fun(game: europoly.Game, player: europoly.Player, step: europoly.Step): (europoly.Option|number)?)
---@field on_answer? fun(game: europoly.Game, player: europoly.Player, option: any, step: europoly.Step) For `player:ask`.
---@field on_answers? fun(game: europoly.Game, answers: table<string, any>, step: europoly.Step) For `game:ask_all`; by colour.

---@class europoly.Action
---@field options (string|integer)[]|"objects"|"players"
---@field limit? integer Uses in one turn, up to 20.
---@field when? (fun(game: europoly.Game, player: europoly.Player, option: any): boolean?) Whether the option is open now.
---@field on_use fun(game: europoly.Game, player: europoly.Player, option: any)
---@field advice? (fun(game: europoly.Game, player: europoly.Player): europoly.Option?) An option, or nil to go on.

---@class europoly.Die
---@field sides integer
---@field on_result fun(game: europoly.Game, player: europoly.Player, face: integer)

---@class europoly.Bot
---@field format? integer
---@field about? string
---@field decide fun(game: europoly.Game, me: europoly.Player, step: europoly.Step): string

---@class europoly.Rule
---@field format? integer The version of this API that the rule is written for; 1 unless given.
---@field players? integer[] The table sizes that it is for.
---@field about? europoly.Text One sentence for `help`.
---@field params? table<string, number|boolean|string> Defaults, which users change with --set.
---@field vars? table<string, integer|boolean> First values.
---@field player_vars? table<string, integer|boolean> First values, for each player.
---@field object_vars? table<string, integer|boolean> First values, for each object.
---@field choices? table<string, europoly.Choice> New decisions.
---@field actions? table<string, europoly.Action> What a player may do before the throw.
---@field secrets? table<string, integer> Each player is dealt a number from 1 to this.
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
