-- In an edition with no groups, the objects pair off round the board.
local function group(object)
  return object.group or (object.index + 1) // 2
end

local function cost(game, object)
  return object.price * game.params.cost // 100
end

local function may_build(game, player, id)
  local object = game:object(id)
  if object.owner ~= player or object.vars.houses >= game.params.most or player.cash < cost(game, object) then
    return false
  end
  for _, other in ipairs(game.objects) do
    if group(other) == group(object) and (other.owner ~= player or other.vars.houses < object.vars.houses) then
      return false
    end
  end
  return true
end

---@type europoly.Rule
return {
  about = {
    en = "Hold a whole group, and before a throw you may build on it, evenly. Each house raises the entry fee.",
    bg = "Който има цяла група, може да строи в нея преди хвърляне, поравно. Всяка къща вдига входната такса.",
  },
  params = {
    cost = { default = 50, about = { en = "cost of a house, in % of the price", bg = "цена на къща, в % от цената" } },
    rise = {
      default = 100,
      about = { en = "rise for each house, in % of the fee", bg = "ръст за всяка къща, в % от таксата" },
    },
    most = { default = 4, about = { en = "most houses on an object", bg = "най-много къщи на обект" } },
  },
  object_vars = { houses = 0 },
  words = { houses = { en = "houses", bg = "къщи" } },

  actions = {
    build = {
      options = "objects",
      labels = { en = "build on {answer}", bg = "строй на {answer}" },
      log = { en = "{player} builds a house on {answer}.", bg = "{player} строи къща на {answer}." },
      when = may_build,
      on_use = function(game, player, id)
        player:pay(cost(game, game:object(id)))
        game:object(id).vars.houses += 1
      end,
      advice = function(game, player)
        for _, object in ipairs(player.objects) do
          if player.cash - cost(game, object) >= 600 and may_build(game, player, object.id) then
            return object
          end
        end
      end,
    },
  },

  fee = function(game, player, object, amount)
    return amount * (100 + object.vars.houses * game.params.rise) / 100
  end,

  on_owner = function(game, object) -- The houses go with the object, until the bank has it back.
    object.vars.houses = object.owner and object.vars.houses or 0
  end,

  label = function(game, object)
    return object.vars.houses > 0 and ("^"):rep(object.vars.houses) or nil
  end,
}
