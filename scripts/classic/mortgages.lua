local RESERVE = 300 -- the cash that a bot keeps back

local function loan_on(game, object)
  return math.max(1, object.price * game.params.share // 100)
end

local function may_mortgage(game, player, id)
  local object = game:object(id)
  if object.owner ~= player or object.vars.lent > 0 then
    return false
  end
  for _, peer in ipairs(object.peers) do -- The buildings of its group must go first.
    if peer.level > 0 then
      return false
    end
  end
  return true
end

local function mortgage(game, player, id)
  local object = game:object(id)
  object.vars.lent = loan_on(game, object)
  object.vars.interest = math.ceil(object.vars.lent * game.params.interest / 100)
  player:collect(object.vars.lent)
  return object.vars.lent
end

local function lift(object)
  object.vars.lent, object.vars.interest = 0, 0
end

local function to_redeem(object)
  return object.vars.lent + object.vars.interest
end

local function is_in_whole_group(object)
  for _, peer in ipairs(object.peers) do
    if peer.owner ~= object.owner then
      return false
    end
  end
  return object.group ~= nil
end

local MORTGAGING = { en = "mortgage {answer}", bg = "ипотекирай {answer}" }
local MORTGAGED = { en = "{player} mortgages {answer}.", bg = "{player} ипотекира {answer}." }

---@type europoly.Rule
return {
  about = {
    en = "You may mortgage an object whose group has no buildings. It earns nothing until redeemed with interest. "
      .. "Whoever takes it over pays the interest as the turn ends. The bank buys no object back.",
    bg = "Може да ипотекираш обект от група без сгради. Той не носи нищо, докато не го откупиш с лихва. Който го "
      .. "придобие, плаща лихвата в края на хода. Банката не изкупува обекти.",
  },
  params = {
    share = { default = 50, about = { en = "sum lent, in % of the price", bg = "отпускана сума, в % от цената" } },
    interest = { default = 10, about = { en = "interest, in %", bg = "лихва, в %" } },
  },
  object_vars = { lent = 0, interest = 0 },
  player_vars = { due = 0 },
  words = {
    mortgage = { en = "mortgage", bg = "ипотекирай" },
    redeem = { en = "redeem", bg = "откупи" },
    due = { en = "interest due", bg = "дължима лихва" },
    pledge = { en = "mortgage", bg = "ипотекирай" },
  },

  actions = {
    mortgage = { options = "objects", when = may_mortgage, labels = MORTGAGING, log = MORTGAGED, on_use = mortgage },

    redeem = {
      options = "objects",
      when = function(game, player, id)
        local object = game:object(id)
        return object.owner == player and object.vars.lent > 0 and player.cash >= to_redeem(object)
      end,
      labels = { en = "redeem {answer}", bg = "откупи {answer}" },
      log = { en = "{player} redeems {answer}.", bg = "{player} откупува {answer}." },
      on_use = function(game, player, id)
        local object = game:object(id)
        player:pay(to_redeem(object))
        lift(object)
      end,
      advice = function(game, player) -- A whole group comes first, since it can then be built on.
        local best
        for _, object in ipairs(player.objects) do
          if object.vars.lent > 0 and player.cash - to_redeem(object) >= RESERVE then
            best = (not best or is_in_whole_group(object)) and object or best
          end
        end
        return best
      end,
    },
  },

  -- A player in debt mortgages until it can be paid. If that cannot be enough, they are ruined.
  on_short = function(game, player, amount)
    local credit = 0
    for _, object in ipairs(player.objects) do
      credit += may_mortgage(game, player, object) and loan_on(game, object) or 0
    end
    if player.cash + credit >= amount then
      player:ask("pledge", { amount = amount - player.cash })
    end
  end,

  choices = {
    pledge = {
      options = "objects",
      prompt = { en = "What do you mortgage to raise what you lack?", bg = "Какво ипотекираш, за да събереш парите?" },
      when = function(game, player, id)
        return id ~= "pass" and may_mortgage(game, player, id)
      end,
      labels = MORTGAGING,
      log = MORTGAGED,
      advice = function(game, player) -- What is in no whole group goes first.
        for _, object in ipairs(player.objects) do
          if may_mortgage(game, player, object) and not is_in_whole_group(object) then
            return object
          end
        end
      end,
      on_answer = function(game, player, id, step)
        local lack = id ~= "pass" and step.amount - mortgage(game, player, id) or 0
        if lack > 0 then
          player:ask("pledge", { amount = lack })
        end
      end,
    },
  },

  on_owner = function(game, object)
    if object.owner then
      object.owner.vars.due += object.vars.interest
    else
      lift(object)
    end
  end,

  -- By now a trade is complete, and a bankrupt's cash has come with their objects.
  on_turn_end = function(game)
    for _, player in ipairs(game.players) do
      if player.vars.due > 0 then
        player:pay(player.vars.due)
        player.vars.due = 0
      end
    end
  end,

  fee = function(game, player, object, amount)
    return object.vars.lent > 0 and 0 or amount
  end,

  sale_price = function()
    return 0
  end,

  worth = function(game, player, amount)
    for _, object in ipairs(player.objects) do
      amount -= object.vars.lent
    end
    return amount
  end,

  label = function(game, object)
    return object.vars.lent > 0 and { en = "mortgaged", bg = "ипотека" }
  end,
}
