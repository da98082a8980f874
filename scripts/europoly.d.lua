---@meta
-- Europoly's API, for the Lua language server. Keep this file beside your scripts, and write
-- `---@type europoly.Rule` or `---@type europoly.Bot` above a script's `return`.

---@alias europoly.Why "fee"|"toll"|"card"|"rule"
---@alias europoly.Vars table<string, any>
---@alias europoly.Option string|integer|europoly.Player|europoly.Object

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

---Ends the game.
---@param winner europoly.Player
---@param ... europoly.Player Those who share the win.
function Game:finish(winner, ...) end

---Adds a line to the log.
---@param text string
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
---@param details? { options?: europoly.Option[], object?: europoly.Object, amount?: number }
function Player:ask(choice, details) end

---Rolls one of the rule's `dice`.
---@param die string
function Player:roll(die) end

---@class europoly.Object
---@field index integer In `game.objects`.
---@field id string
---@field price integer
---@field fee integer At its level, before any hook.
---@field level integer
---@field owner europoly.Player?
---@field square europoly.Square
---@field vars europoly.Vars The rule's `object_vars`.
local Object = {}

---Makes it free again, and clears its level.
function Object:release() end

---@class europoly.Square
---@field index integer From 0.
---@field id string
---@field kind "start"|"object"|"toll"|"deck"
---@field object europoly.Object?

---@class europoly.Card
---@field id string
---@field deck string
---@field effect "collect"|"pay"|"collect_each"|"pay_each"|"pay_per_object"|"move"|"go_to"|"skip"
---@field amount integer?

---@class europoly.Step
---@field kind string "buy", "invest", "sell" or a choice's name.
---@field moves string[]
---@field object europoly.Object? What is at stake.
---@field amount integer? The sum at stake.
---@field advice string? For a bot at a house rule's choice: the move that the rule advises.

---@class europoly.Choice
---@field options (string|integer)[]|"objects"|"players"
---@field prompt? string|(fun(game: europoly.Game, player: europoly.Player, step: europoly.Step): string)
---@field advice? (fun(game: europoly.Game, player: europoly.Player, step: europoly.Step): europoly.Option?)
---@field on_answer fun(game: europoly.Game, player: europoly.Player, option: any, step: europoly.Step)

---@class europoly.Die
---@field sides integer
---@field on_result fun(game: europoly.Game, player: europoly.Player, face: integer)

---@class europoly.Bot
---@field format? integer
---@field about? string
---@field decide fun(game: europoly.Game, me: europoly.Player, step: europoly.Step): string

---@class europoly.Rule
---@field format? integer The version of this API that the rule is written for; 1 unless given.
---@field about? string One sentence for `help`.
---@field params? table<string, number|boolean|string> Defaults, which users change with --set.
---@field vars? table<string, integer|boolean> First values.
---@field player_vars? table<string, integer|boolean> First values, for each player.
---@field object_vars? table<string, integer|boolean> First values, for each object.
---@field choices? table<string, europoly.Choice> New decisions.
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
