-- Nothing that the others see may depend on a hand. So whoever has any card is asked whether to play one, and has an
-- action open, since any card can be scrapped.

local function holds(player, card)
  return table.find(player.hand, card) ~= nil
end

local function draw(game, player)
  if player.hand_size < game.params.hold then
    player:draw("tricks")
  end
end

-- The `when` of a question that only the holder of `card` can say yes to.
local function yes_needs(card)
  return function(game, player, answer)
    return answer == "no" or holds(player, card)
  end
end

local function loot(game, victim)
  return math.min(game.params.loot, victim.cash)
end

local SHIELD_LABELS = {
  no = { en = "play no card", bg = "не играй карта" },
  yes = { en = "play Shield", bg = "играй Щит" },
}

---@type europoly.Rule
return {
  about = {
    en = "Draw a hidden card on each Start and card square. Steal takes cash and Sprint lengthens a throw, on your own "
      .. "turn. Gouge doubles a fee that you are owed. Shield stops a fee or a theft. Scrapping a card pays cash.",
    bg = "На всеки Старт и поле с карти теглиш скрита карта. На своя ход с Кражба взимаш пари, а със Спринт удължаваш "
      .. "хода. Обир удвоява дължима ти такса. Щит спира такса или кражба. Всяка карта може да се изхвърли срещу пари.",
  },
  params = {
    hold = { default = 3, about = { en = "most cards in a hand", bg = "най-много карти в ръка" } },
    loot = { default = 100, about = { en = "what Steal takes", bg = "колко взима Кражба" } },
    stride = { default = 2, about = { en = "squares that Sprint adds", bg = "полета повече със Спринт" } },
    scrap = { default = 20, about = { en = "price of a scrapped card", bg = "цена на изхвърлена карта" } },
  },
  decks = { tricks = { steal = 4, sprint = 3, gouge = 3, shield = 4 } },
  vars = { fee_percent = 100, sprinting = false },
  words = {
    tricks = { en = "Tricks", bg = "Номера" },
    steal = { en = "Steal", bg = "Кражба" },
    sprint = { en = "Sprint", bg = "Спринт" },
    gouge = { en = "Gouge", bg = "Обир" },
    shield = { en = "Shield", bg = "Щит" },
    scrap = { en = "scrap", bg = "изхвърли" },
    block = { en = "block", bg = "спри" },
    now = { en = "now", bg = "сега" },
  },

  on_setup = function(game)
    for _, player in ipairs(game.players) do
      draw(game, player)
    end
  end,

  on_land = function(game, player, square)
    game.vars.fee_percent = 100
    if square.kind == "start" or square.kind == "deck" then
      draw(game, player)
    end
    local object = square.object
    if object and object.owner and object.owner ~= player and game:fee(player, object) > 0 then
      if object.owner.hand_size > 0 then
        object.owner:ask("gouge", { object = object })
      end
      if player.hand_size > 0 then
        player:ask("shield", { object = object })
      end
    end
  end,

  on_turn_end = function(game)
    game.vars.fee_percent, game.vars.sprinting = 100, false
  end,

  fee = function(game, player, object, amount)
    return amount * game.vars.fee_percent / 100
  end,

  steps = function(game, player, big, small, steps)
    return game.vars.sprinting and steps + game.params.stride or steps
  end,

  actions = {
    steal = {
      options = "players",
      when = function(game, player, colour)
        local victim = game:player(colour)
        return victim ~= player and victim.cash > 0 and holds(player, "steal")
      end,
      labels = { en = "steal from {answer}", bg = "открадни от {answer}" },
      log = { en = "{player} sets out to rob {answer}.", bg = "{player} тръгва да краде от {answer}." },
      on_use = function(game, player, colour)
        local victim = game:player(colour)
        player:discard("steal")
        if victim.hand_size > 0 then
          victim:ask("block", { amount = loot(game, victim) })
        else
          victim:pay(loot(game, victim), player)
        end
      end,
      advice = function(game, player)
        local richest = player.next
        for _, other in ipairs(game.players) do
          if other ~= player and other.cash > richest.cash then
            richest = other
          end
        end
        return richest
      end,
    },

    sprint = {
      options = { "now" },
      limit = 1,
      when = function(game, player)
        return holds(player, "sprint")
      end,
      labels = { en = "play Sprint", bg = "играй Спринт" },
      log = false, -- The card is shown as it is discarded.
      on_use = function(game, player)
        player:discard("sprint")
        game.vars.sprinting = true
      end,
      advice = function(game, player) -- It makes room for a better card.
        return player.hand_size >= game.params.hold and "now" or nil
      end,
    },

    scrap = {
      options = "cards",
      when = function(game, player, card)
        return holds(player, card)
      end,
      labels = { en = "scrap {answer}", bg = "изхвърли {answer}" },
      log = false,
      on_use = function(game, player, card)
        player:discard(card)
        player:collect(game.params.scrap)
      end,
    },
  },

  choices = {
    gouge = {
      options = { "no", "yes" },
      when = yes_needs("gouge"),
      prompt = { en = "Play Gouge, and double the fee?", bg = "Играеш ли Обир, за да удвоиш таксата?" },
      labels = { no = SHIELD_LABELS.no, yes = { en = "play Gouge", bg = "играй Обир" } },
      log = { no = false, yes = { en = "{player} doubles the fee.", bg = "{player} удвоява таксата." } },
      advice = function(game, player, step)
        return step.object.fee >= 150 and "yes" or "no"
      end,
      on_answer = function(game, player, answer)
        if answer == "yes" then
          player:discard("gouge")
          game.vars.fee_percent = 200
        end
      end,
    },

    shield = {
      options = { "no", "yes" },
      when = yes_needs("shield"),
      prompt = { en = "Play Shield, and pay no fee?", bg = "Играеш ли Щит, за да не платиш такса?" },
      labels = SHIELD_LABELS,
      log = { no = false, yes = { en = "{player} is shielded from the fee.", bg = "{player} се спасява от таксата." } },
      advice = function(game, player, step)
        return game:fee(player, step.object) >= math.min(200, player.cash) and "yes" or "no"
      end,
      on_answer = function(game, player, answer)
        if answer == "yes" then
          player:discard("shield")
          game.vars.fee_percent = 0
        end
      end,
    },

    block = {
      options = { "no", "yes" },
      when = yes_needs("shield"),
      prompt = { en = "Play Shield, and stop the theft?", bg = "Играеш ли Щит, за да спреш кражбата?" },
      labels = SHIELD_LABELS,
      log = { no = false, yes = { en = "{player} stops the theft.", bg = "{player} спира кражбата." } },
      advice = function(game, player) -- A full hand has no room for a better card.
        return player.hand_size >= game.params.hold and "yes" or "no"
      end,
      on_answer = function(game, player, answer, step)
        if answer == "yes" then
          player:discard("shield")
        else
          player:pay(step.amount, game.current)
        end
      end,
    },
  },
}
