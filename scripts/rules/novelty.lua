-- The changes of the benchmark's suite `novelty`. Each only changes a number, so it can be a hidden rule.

local function object_ahead(game, player, steps)
  return game:square(player.square.index + steps).object
end

local function is_anothers(player, object)
  return object ~= nil and object.owner ~= nil and object.owner ~= player
end

-- Each kind has some of the rule's hooks. A function returns the new number, or nil to keep the old one.
local KINDS = {
  -- Sums.
  upside_down = { -- The dearest fees become the cheapest.
    fee = function(game, object, amount)
      return math.max(0, 500 - amount)
    end,
  },
  fee_cap = { -- A fee from 200 up is cut to 25, and a lower one is trebled.
    fee = function(game, object, amount)
      return amount >= 200 and 25 or 3 * amount
    end,
  },
  two_halves = { -- Fees double on the first half of the board, and are waived on the second.
    fee = function(game, object, amount)
      return 2 * object.index <= #game.objects and 2 * amount or 0
    end,
  },
  fire_sale = { -- The bank pays nothing in a forced sale.
    sale_price = function()
      return 0
    end,
  },
  small_shops = { -- The cheapest objects charge six times their fee.
    fee = function(game, object, amount)
      return object.price <= 200 and 6 * amount or nil
    end,
  },

  -- Dice.
  loaded = { -- Unless the small die shows 1 or 2, the throw is made up to the next third square of the board.
    steps = function(game, player, small, steps)
      return small > 2 and steps + -(player.square.index + steps) % 3 or nil
    end,
  },
  swapped = { -- If the throw would end on another player's object with a fee from 200 up, the small die counts instead.
    steps = function(game, player, small, steps)
      local object = object_ahead(game, player, steps)
      return is_anothers(player, object) and object.fee >= 200 and small or nil
    end,
  },
  stalling = { -- A throw above 3 does not move the pawn, which lands where it stands.
    steps = function(game, player, small, steps)
      return steps > 3 and 0 or nil
    end,
  },

  -- Movement.
  hurdles = { -- A pawn jumps over another player's object that costs 300 or more.
    steps = function(game, player, small, steps)
      local object = object_ahead(game, player, steps)
      return is_anothers(player, object) and object.price >= 300 and steps + 1 or nil
    end,
  },
  magnet = { -- Another player's object with a fee up to 150 draws any pawn from within six squares.
    steps = function(game, player)
      for ahead = 1, 6 do
        local object = object_ahead(game, player, ahead)
        if is_anothers(player, object) and object.fee <= 150 then
          return ahead
        end
      end
    end,
  },
  crowds = { -- A pawn that would not end on an object goes one square further.
    steps = function(game, player, small, steps)
      return object_ahead(game, player, steps) == nil and steps + 1 or nil
    end,
  },
}

-- The kind's function for a hook, once the change has begun.
local function change(game, hook)
  local kind = KINDS[game.params.kind]
  if not kind then
    error("there is no such `kind`; `europoly rules novelty` shows them")
  end
  return game.round >= game.params.from_round and kind[hook]
end

---@type europoly.Rule
return {
  about = {
    en = "One change to the sums, the dice or the movement, from some round on.",
    bg = "Една промяна в сумите, заровете или движението, от някой кръг нататък.",
  },
  params = {
    kind = { default = "upside_down", about = { en = "the change", bg = "промяната" } },
    from_round = { default = 1, about = { en = "its first round", bg = "първият кръг с нея" } },
  },

  fee = function(game, player, object, amount)
    local changed = change(game, "fee")
    return changed and changed(game, object, amount) or nil
  end,

  sale_price = function(game, player, object, amount)
    local changed = change(game, "sale_price")
    return changed and changed(game, object, amount) or nil
  end,

  steps = function(game, player, big, small, steps)
    local changed = change(game, "steps")
    return changed and changed(game, player, small, steps) or nil
  end,
}
