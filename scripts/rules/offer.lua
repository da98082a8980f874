-- The terms of a trade are a table: `from` gives the objects `give` and `cash` to `to`, and gets the objects `get`.
-- A negative `cash` goes the other way.

-- A mortgage goes with its object, under either rule that has them.
local function lent_on(object)
  local rule = object:rule("mortgages") or object:rule("mortgage")
  return rule and rule.vars.lent or 0
end

-- What `mortgages` charges whoever takes these objects over.
local function interest_on(objects)
  local sum = 0
  for _, object in ipairs(objects) do
    local rule = object:rule("mortgages")
    sum += rule and rule.vars.interest or 0
  end
  return sum
end

local function can_afford(terms)
  return terms.cash + interest_on(terms.get) <= terms.from.cash
    and -terms.cash + interest_on(terms.give) <= terms.to.cash
end

local function may_take(game, player, objects)
  for _, object in ipairs(objects or {}) do
    if not game:can_buy(player, object) then
      return false
    end
  end
  return true
end

-- The offer that waits for an answer ---------------------------------------------------------------------------------

local function remember(game, terms)
  game.vars.waiting = { from = terms.from, to = terms.to, cash = terms.cash }
  for _, object in ipairs(game.objects) do
    object.vars.offered = table.find(terms.give, object) ~= nil or table.find(terms.get, object) ~= nil
  end
end

local function forget(game)
  remember(game, { give = {}, get = {}, cash = 0 })
end

local function waiting(game)
  local terms = table.clone(game.vars.waiting)
  terms.give, terms.get = {}, {}
  for _, object in ipairs(game.objects) do
    if object.vars.offered then
      table.insert(object.owner == terms.from and terms.give or terms.get, object)
    end
  end
  return terms
end

local function carry_out(terms)
  if terms.cash > 0 then
    terms.from:pay(terms.cash, terms.to)
  else
    terms.to:pay(-terms.cash, terms.from)
  end
  for _, object in ipairs(terms.give) do
    terms.to:take(object)
  end
  for _, object in ipairs(terms.get) do
    terms.from:take(object)
  end
end

-- One side of a trade, as a list for a text.
local function side(objects, cash)
  local items = {}
  for _, object in ipairs(objects) do
    local mortgaged = {
      en = "{object} (mortgaged for {lent})",
      bg = "{object} (с ипотека за {lent})",
      object = object,
      lent = lent_on(object),
    }
    table.insert(items, mortgaged.lent > 0 and mortgaged or object)
  end
  if cash > 0 then
    table.insert(items, cash)
  end
  return items
end

-- How bots trade -----------------------------------------------------------------------------------------------------

local RESERVE = 100 -- the cash that a bot keeps back
local PATIENCE = 5 -- the rounds for which a bot leaves alone a player who has refused it

-- What `player` has of the groups that the trade touches is worth this: before it, or after.
-- An object counts its price and its fee, and up to three times that as its group fills up.
local function value(terms, player, is_after)
  local function is_held(object)
    local is_traded = is_after and (table.find(terms.give, object) or table.find(terms.get, object))
    if is_traded then
      return object.owner ~= player
    end
    return object.owner == player
  end

  local sum, done = 0, {}
  for _, objects in ipairs({ terms.give, terms.get }) do
    for _, traded in ipairs(objects) do
      local held, printed, lent = 0, 0, 0
      for _, object in ipairs(done[traded.peers[1]] and {} or traded.peers) do
        if is_held(object) then
          held, printed, lent = held + 1, printed + object.price + object.fee, lent + lent_on(object)
        end
      end
      local share = traded.group and held / #traded.peers or 0
      sum += printed * (1 + 2 * share * share * share) - lent
      done[traded.peers[1]] = true
    end
  end
  return sum
end

-- The cash that shares the gain of a trade equally, and whether there is any gain to share.
local function fair_cash(terms)
  local own_gain = value(terms, terms.from, true) - value(terms, terms.from, false)
  local their_loss = value(terms, terms.to, false) - value(terms, terms.to, true)
  local cash = math.max(their_loss, (own_gain + their_loss) / 2)
  return math.ceil(cash / 5) * 5, own_gain > their_loss
end

local function held_of_group(player, object)
  local held = 0
  for _, peer in ipairs(object.peers) do
    held += peer.owner == player and 1 or 0
  end
  return held
end

-- The objects of `seller` in the first group where `buyer` has at least as many. It skips the group `except`.
local function wanted_from(game, buyer, seller, except)
  local wanted = {}
  for _, object in ipairs(seller.objects) do
    local may_join = object.group ~= except and (#wanted == 0 or object.group == wanted[1].group)
    if may_join and held_of_group(buyer, object) >= held_of_group(seller, object) then
      table.insert(wanted, object)
    end
  end
  return may_take(game, buyer, wanted) and wanted or {}
end

local function proposal(game, player)
  for _, other in ipairs(game.players) do
    if other ~= player and game.round >= player.vars.quiet_until[other] then
      local get = wanted_from(game, player, other)
      if #get > 0 then
        local terms = { from = player, to = other, get = get, give = wanted_from(game, other, player, get[1].group) }
        local cash, is_worthwhile = fair_cash(terms)
        if is_worthwhile and cash <= player.cash - RESERVE and -cash <= other.cash - RESERVE then
          return terms
        end
      end
    end
  end
end

local function turned_round(terms)
  return { from = terms.to, to = terms.from, give = terms.get, get = terms.give }
end

-- The rule -----------------------------------------------------------------------------------------------------------

---@type europoly.Rule
return {
  about = {
    en = "Before a throw you may offer another player any objects and cash for any of theirs. They may counter once.",
    bg = "Преди хвърляне може да предложиш на друг играч обекти и пари срещу негови. Той има право на едно насрещно.",
  },
  vars = { waiting = { from = "player", to = "player", cash = 0 } },
  object_vars = { offered = false },
  player_vars = { quiet_until = { per_player = 0 } },
  words = {
    offer = { en = "offer", bg = "предложи" },
    give = { en = "you give", bg = "даваш" },
    get = { en = "you get", bg = "получаваш" },
    to = { en = "to whom", bg = "на кого" },
    cash = { en = "you add", bg = "доплащаш" },
    respond = { en = "respond", bg = "отговори" },
  },

  actions = {
    offer = {
      limit = 3,
      args = {
        { name = "to", options = "players", prompt = { en = "To whom?", bg = "На кого?" } },
        {
          name = "give",
          set = "objects",
          owner = "player",
          prompt = { en = "What do you give?", bg = "Какво даваш?" },
        },
        { name = "get", set = "objects", owner = "to", prompt = { en = "What do you want?", bg = "Какво искаш?" } },
        {
          name = "cash",
          range = { min = -5000, max = 5000, step = 5 },
          prompt = { en = "How much cash do you add? Below 0, {to} pays.", bg = "Колко доплащаш? Под 0 плаща {to}." },
        },
      },
      when = function(game, player, args, is_complete)
        local other = args.to
        if not other then
          return true
        end
        local is_counter = player ~= game.current
        if other == player or other.bankrupt or (is_counter and other ~= game.current) then
          return false
        end
        local terms = { from = player, to = other, give = args.give, get = args.get, cash = args.cash }
        local is_empty = is_complete and #args.give + #args.get == 0 and args.cash == 0
        return not is_empty
          and (not is_complete or can_afford(terms))
          and may_take(game, other, args.give)
          and may_take(game, player, args.get)
      end,
      log = function(game, player, args)
        return {
          en = "{player} offers {to} {gives} for {gets}.",
          bg = "{player} предлага на {to} {gives} срещу {gets}.",
          gives = side(args.give, args.cash),
          gets = side(args.get, -args.cash),
        }
      end,
      on_use = function(game, player, args)
        remember(game, { from = player, to = args.to, give = args.give, get = args.get, cash = args.cash })
        args.to:ask("respond", { options = { "no", "yes", player == game.current and "counter" or nil } })
      end,
      advice = function(game, player, args)
        local terms
        if args.get then -- Whatever objects have been chosen, it names their price.
          terms = { from = player, to = args.to, give = args.give, get = args.get }
        elseif player == game.current then
          terms = proposal(game, player)
        else
          terms = turned_round(waiting(game))
        end
        return terms and { to = terms.to, give = terms.give, get = terms.get, cash = fair_cash(terms) } or nil
      end,
    },
  },

  choices = {
    respond = {
      options = { "no", "yes", "counter" },
      prompt = function(game)
        local terms = waiting(game)
        return {
          en = "{from} offers you {gives} for {gets}. Do you accept?",
          bg = "{from} ти предлага {gives} срещу {gets}. Приемаш ли?",
          from = terms.from,
          gives = side(terms.give, terms.cash),
          gets = side(terms.get, -terms.cash),
        }
      end,
      labels = {
        no = { en = "refuse", bg = "откажи сделката" },
        yes = { en = "accept", bg = "приеми" },
        counter = { en = "make a counter-offer", bg = "предложи насрещно" },
      },
      log = {
        no = { en = "{player} refuses.", bg = "{player} отказва." },
        yes = { en = "{player} accepts.", bg = "{player} приема." },
        counter = { en = "{player} wants other terms.", bg = "{player} иска други условия." },
      },
      advice = function(game, player)
        local terms = waiting(game)
        local cash, is_worthwhile = fair_cash(terms)
        if terms.cash >= cash - (is_worthwhile and 10 or 0) then -- Rounding must not spoil a good trade.
          return "yes"
        end
        return is_worthwhile and cash <= terms.from.cash and "counter" or "no"
      end,
      on_answer = function(game, player, answer)
        if answer == "yes" then
          carry_out(waiting(game))
          return forget(game)
        end
        local other = player == game.current and game.vars.waiting.from or player
        game.current.vars.quiet_until[other] = game.round + PATIENCE
        if answer == "counter" then
          return player:ask("offer")
        end
        forget(game)
      end,
    },
  },

  on_turn_end = function(game) -- A counter-offer may have been given up.
    if game.vars.waiting.from then
      forget(game)
    end
  end,
}
