-- A street's level is its number of houses. Its last level is a hotel, which takes the place of the houses.

local RESERVE = 150 -- the cash that a bot keeps back
local REPAIRS = { roofs = { house = 25, hotel = 100 }, drains = { house = 40, hotel = 115 } } -- by card

local function mortgage_on(object)
  local mortgages = object:rule("mortgages")
  return mortgages and mortgages.vars.lent or 0
end

-- The houses and the hotels that stand on `object` at `level`.
local function pieces(object, level)
  if level > 0 and level == object.levels then
    return 0, 1
  end
  return level, 0
end

local function cost_between(object, low, high)
  local sum = 0
  for level = low + 1, high do
    sum += object.costs[level]
  end
  return sum
end

local function group_has_buildings(object)
  for _, peer in ipairs(object.peers) do
    if peer.level > 0 then
      return true
    end
  end
  return false
end

-- Takes pieces from the bank or gives them back, as the new level needs.
local function rebuild(game, object, level)
  local old_houses, old_hotels = pieces(object, object.level)
  local houses, hotels = pieces(object, level)
  game.vars.stock.houses += old_houses - houses
  game.vars.stock.hotels += old_hotels - hotels
  object:set_level(level)
end

local function may_build(game, player, id)
  local object = game:object(id)
  if object.owner ~= player or object.level == object.levels or player.cash < object.costs[object.level + 1] then
    return false
  end
  for _, peer in ipairs(object.peers) do
    if peer.owner ~= player or peer.level < object.level or mortgage_on(peer) > 0 then
      return false
    end
  end
  return game.vars.stock[object.level + 1 == object.levels and "hotels" or "houses"] > 0
end

local function may_demolish(game, player, id)
  local object = game:object(id)
  if object.owner ~= player or object.level == 0 then
    return false
  end
  for _, peer in ipairs(object.peers) do
    if peer.level > object.level then
      return false
    end
  end
  return true
end

-- Sells one building, and returns what it fetches. A hotel becomes only as many houses as the bank has.
local function demolish(game, player, id)
  local object = game:object(id)
  local level = object.level - 1
  if object.level == object.levels then
    level = math.min(level, game.vars.stock.houses)
  end
  local refund = cost_between(object, level, object.level) // 2
  rebuild(game, object, level)
  player:collect(refund)
  return refund
end

-- What mortgages would raise: as things stand, or once all the buildings are gone.
local function credit(game, player, once_demolished)
  local mortgages, sum = game:rule("mortgages"), 0
  for _, object in ipairs(mortgages and player.objects or {}) do
    if mortgage_on(object) == 0 and (once_demolished or not group_has_buildings(object)) then
      sum += object.price * mortgages.params.share // 100
    end
  end
  return sum
end

local function cost_of_buildings(player)
  local sum = 0
  for _, object in ipairs(player.objects) do
    sum += cost_between(object, 0, object.level)
  end
  return sum
end

local DEMOLISHING = { en = "sell a building on {answer}", bg = "продай сграда на {answer}" }
local DEMOLISHED = { en = "{player} sells a building on {answer}.", bg = "{player} продава сграда на {answer}." }

---@type europoly.Rule
return {
  about = {
    en = "With a whole group and no mortgage on it you may build, evenly: four houses, then a hotel, while the bank "
      .. "has them. They sell back for half. No street of a group with buildings can be traded.",
    bg = "С цяла група без ипотеки може да строиш поравно: четири къщи, после хотел, докато банката има. Продават се "
      .. "обратно на половин цена. Улица от група със сгради не се търгува.",
  },
  params = {
    houses = { default = 32, about = { en = "houses in the box", bg = "къщи в кутията" } },
    hotels = { default = 12, about = { en = "hotels in the box", bg = "хотели в кутията" } },
  },
  vars = { stock = { houses = 0, hotels = 0 } },
  words = {
    stock = { en = "in the bank", bg = "в банката" },
    houses = { en = "houses", bg = "къщи" },
    hotels = { en = "hotels", bg = "хотели" },
    demolish = { en = "demolish", bg = "събори" },
    strip = { en = "demolish", bg = "събори" },
  },

  on_setup = function(game)
    game.vars.stock = { houses = game.params.houses, hotels = game.params.hotels }
  end,

  can_invest = function() -- Building is an action, and not something that a landing offers.
    return false
  end,

  can_buy = function(game, player, object)
    return not group_has_buildings(object)
  end,

  actions = {
    build = {
      options = "objects",
      when = may_build,
      labels = { en = "build on {answer}", bg = "строй на {answer}" },
      log = { en = "{player} builds on {answer}.", bg = "{player} строи на {answer}." },
      on_use = function(game, player, id)
        local object = game:object(id)
        player:pay(object.costs[object.level + 1])
        rebuild(game, object, object.level + 1)
      end,
      advice = function(game, player)
        for _, object in ipairs(player.objects) do
          if may_build(game, player, object) and player.cash - object.costs[object.level + 1] >= RESERVE then
            return object
          end
        end
      end,
    },

    demolish = { options = "objects", when = may_demolish, labels = DEMOLISHING, log = DEMOLISHED, on_use = demolish },
  },

  -- A player in debt sells buildings until mortgages can cover the rest. It must come before `mortgages`.
  on_short = function(game, player, amount)
    local lack = amount - player.cash
    if cost_of_buildings(player) // 2 + credit(game, player, true) >= lack then
      player:ask("strip", { amount = lack })
    end
  end,

  choices = {
    strip = {
      options = "objects",
      prompt = { en = "Sell a building to raise what you lack?", bg = "Продаваш ли сграда, за да събереш парите?" },
      when = function(game, player, id, step)
        if id == "pass" then
          return credit(game, player) >= step.amount
        end
        return may_demolish(game, player, id)
      end,
      labels = {
        pass = { en = "mortgage instead", bg = "ипотекирай вместо това" },
        en = DEMOLISHING.en,
        bg = DEMOLISHING.bg,
      },
      log = { pass = false, en = DEMOLISHED.en, bg = DEMOLISHED.bg },
      on_answer = function(game, player, id, step)
        local lack = id ~= "pass" and step.amount - demolish(game, player, id) or 0
        if lack > 0 then
          player:ask("strip", { amount = lack })
        end
      end,
    },
  },

  on_ruin = function(game, player) -- The creditor gets bare streets, and the cash for what stood on them.
    player:collect(cost_of_buildings(player) // 2)
    for _, object in ipairs(player.objects) do
      rebuild(game, object, 0)
    end
  end,

  on_card = function(game, player, card)
    local rates = REPAIRS[card.id]
    local bill = 0
    for _, object in ipairs(rates and player.objects or {}) do
      local houses, hotels = pieces(object, object.level)
      bill += houses * rates.house + hotels * rates.hotel
    end
    if bill > 0 then
      player:pay(bill)
    end
  end,

  worth = function(game, player, amount)
    return amount + cost_of_buildings(player)
  end,
}
