-- The player whose turn it is gets `want`, and gives `give` (0 for nothing) and `sum`, which may be negative.
local function value(game, object)
  return object and object.price + math.max(object.fee, game:fee((object.owner or game.current).next, object)) or 0
end
local function fair(game) return value(game, game.objects[game.vars.want]) - value(game, game.objects[game.vars.give]) end
local function holder(game) return game.objects[game.vars.want].owner end
local function ask_sum(game, player)
  if holder(game) then player:ask("sum", { min = -holder(game).cash, max = game.current.cash }) end
end
local function terms(game)
  return { en = "{who} gets {want} for {sum}{plus}{give}.", bg = "{who} получава {want} срещу {sum}{plus}{give}.",
    who = game.current, want = game.objects[game.vars.want], sum = game.vars.sum,
    plus = game.vars.give > 0 and " + " or "", give = game.objects[game.vars.give] or "" }
end
local function is_open(game, player, id)
  return (game:object(id).owner or player) ~= player and game:can_buy(player, game:object(id))
end

---@type europoly.Rule
return {
  about = { en = "Once a turn, offer cash, an object or both for another's object. They may name another sum.",
    bg = "Веднъж на ход предложи пари, обект или и двете за чужд обект. Собственикът може да поиска друга сума." },
  params = { wary = false }, -- bots refuse a buyer who lacks the fair sum, rather than ask for all they have
  vars = { want = 0, give = 0, sum = 0 },
  actions = { deal = { options = "objects", limit = 1, when = is_open,
    on_use = function(game, player, id)
      game.vars.want = game:object(id).index
      player:ask("swap", { options = { "pass", table.unpack(player.objects) }, object = game:object(id) })
    end,
    advice = function(game, player) -- Cash that lies idle buys what completes a group, or yields well.
      for _, object in ipairs(game.objects) do
        local wanted = object.fee >= object.price
        for _, own in ipairs(player.objects) do wanted = wanted or object.group ~= nil and own.group == object.group end
        if wanted and is_open(game, player, object.id) and player.cash >= value(game, object) + 700 then return object end
      end
    end } },
  choices = {
    swap = { options = "objects", prompt = { en = "Give an object for it?", bg = "Даваш ли обект в замяна?" },
      on_answer = function(game, player, id)
        game.vars.give = id ~= "pass" and game:object(id).index or 0
        ask_sum(game, player)
      end },
    sum = { range = { min = -2000, max = 2000, step = 10 }, advice = fair,
      prompt = { en = "How much does the buyer add?", bg = "Колко доплаща купувачът?" },
      on_answer = function(game, player, sum)
        game.vars.sum = sum
        local other = player == game.current and holder(game) or game.current
        other:ask("reply", { options = { "no", "yes", player == game.current and "counter" or nil } })
      end },
    reply = { options = { "no", "yes", "counter" }, prompt = terms,
      advice = function(game, player)
        local gain = (game.vars.sum - fair(game)) * (player == game.current and -1 or 1)
        return gain > -10 and "yes" or game.params.wary and fair(game) > game.current.cash and "no" or "counter"
      end,
      on_answer = function(game, player, reply)
        local buyer, seller, vars = game.current, holder(game), game.vars
        if reply == "counter" then return ask_sum(game, player) end
        if reply == "yes" and seller then
          if vars.sum > 0 then buyer:pay(vars.sum, seller) else seller:pay(-vars.sum, buyer) end
          if vars.give > 0 then seller:take(game.objects[vars.give]) end
          buyer:take(game.objects[vars.want])
        end
        vars.want, vars.give, vars.sum = 0, 0, 0
      end },
  },
}
