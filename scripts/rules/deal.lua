-- The buyer is the player whose turn it is. They get the object `want`, and give the object `give` and `sum`.
-- Both objects are kept as indices, with 0 for none. The sum may be negative.

local function value(game, object)
  if not object then
    return 0
  end
  local payer = (object.owner or game.current).next
  return object.price + math.max(object.fee, game:fee(payer, object))
end

local function fair(game)
  return value(game, game.objects[game.vars.want]) - value(game, game.objects[game.vars.give])
end

local function holder(game)
  return game.objects[game.vars.want].owner
end

local function is_open(game, player, id)
  return (game:object(id).owner or player) ~= player and game:can_buy(player, game:object(id))
end

local function ask_sum(game, player)
  if holder(game) then
    player:ask("sum", { min = -holder(game).cash, max = game.current.cash })
  end
end

local function terms(game, sum)
  local gives, gets = { game.objects[game.vars.give] }, { game.objects[game.vars.want] }
  if sum ~= 0 then
    table.insert(sum > 0 and gives or gets, math.abs(sum))
  end
  return gives, gets
end

---@type europoly.Rule
return {
  about = {
    en = "Once a turn, offer cash, an object or both for another's object. They may name another sum.",
    bg = "Веднъж на ход предложи пари, обект или и двете за чужд обект. Собственикът може да поиска друга сума.",
  },
  params = {
    wary = { -- Otherwise they ask for all that the buyer has.
      default = false,
      about = { en = "bots refuse a buyer who lacks the fair sum", bg = "ботовете отказват на купувач без пари" },
    },
  },
  vars = { want = 0, give = 0, sum = 0 },
  words = {}, -- Players are shown none of its variables.

  actions = {
    deal = {
      options = "objects",
      limit = 1,
      when = is_open,
      labels = { en = "bargain for {answer}", bg = "пазари се за {answer}" },
      log = false, -- The offer is told once it has its sum.
      on_use = function(game, player, id)
        game.vars.want = game:object(id).index
        player:ask("swap", { options = { "pass", table.unpack(player.objects) }, object = game:object(id) })
      end,
      advice = function(game, player) -- Cash that lies idle buys what completes a group, or yields well.
        for _, object in ipairs(game.objects) do
          local wanted = object.fee >= object.price
          for _, own in ipairs(player.objects) do
            wanted = wanted or object.group ~= nil and own.group == object.group
          end
          if wanted and is_open(game, player, object.id) and player.cash >= value(game, object) + 700 then
            return object
          end
        end
      end,
    },
  },

  choices = {
    swap = {
      options = "objects",
      prompt = { en = "Give an object for it?", bg = "Даваш ли обект в замяна?" },
      labels = {
        pass = { en = "give no object for it", bg = "не давай обект в замяна" },
        en = "give {answer} for it",
        bg = "дай {answer} в замяна",
      },
      log = false,
      on_answer = function(game, player, id)
        game.vars.give = id ~= "pass" and game:object(id).index or 0
        ask_sum(game, player)
      end,
    },

    sum = {
      range = { min = -2000, max = 2000, step = 10 },
      prompt = function(game)
        local give = game.objects[game.vars.give]
        return {
          en = "{buyer} wants {want} from {seller}{swap}. How much does the buyer add? Below 0, the seller pays.",
          bg = "{buyer} иска {want} от {seller}{swap}. Колко доплаща купувачът? Под 0 плаща продавачът.",
          buyer = game.current, seller = holder(game) or "?", want = game.objects[game.vars.want],
          swap = give and { en = ", for {give}", bg = " срещу {give}", give = give } or "",
        }
      end,
      labels = { en = "the buyer adds {answer}", bg = "купувачът доплаща {answer}" },
      log = function(game, player, sum)
        local gives, gets = terms(game, sum)
        if player ~= game.current then
          return {
            en = "{player} asks {gives} for {gets}.",
            bg = "{player} иска {gives} за {gets}.",
            gives = gives, gets = gets,
          }
        end
        return {
          en = "{player} offers {seller} {gives} for {gets}.",
          bg = "{player} предлага на {seller} {gives} за {gets}.",
          seller = holder(game), gives = gives, gets = gets,
        }
      end,
      advice = fair,
      on_answer = function(game, player, sum)
        game.vars.sum = sum
        local other = player == game.current and holder(game) or game.current
        other:ask("reply", { options = { "no", "yes", player == game.current and "counter" or nil } })
      end,
    },

    reply = {
      options = { "no", "yes", "counter" },
      prompt = function(game)
        local gives, gets = terms(game, game.vars.sum)
        return {
          en = "{buyer} gives {gives} for {gets}. Do you agree?",
          bg = "{buyer} дава {gives} за {gets}. Приемаш ли?",
          buyer = game.current, gives = gives, gets = gets,
        }
      end,
      labels = {
        no = { en = "refuse", bg = "откажи сделката" },
        yes = { en = "agree", bg = "приеми" },
        counter = { en = "name another sum", bg = "поискай друга сума" },
      },
      log = {
        no = { en = "{player} refuses.", bg = "{player} отказва." },
        yes = { en = "{player} agrees.", bg = "{player} приема." },
        counter = false,
      },
      advice = function(game, player)
        local gain = (game.vars.sum - fair(game)) * (player == game.current and -1 or 1)
        if gain > -10 then
          return "yes"
        end
        return game.params.wary and fair(game) > game.current.cash and "no" or "counter"
      end,
      on_answer = function(game, player, reply)
        if reply == "counter" then
          return ask_sum(game, player)
        end
        local buyer, seller, vars = game.current, holder(game), game.vars
        if reply == "yes" and seller then
          if vars.sum > 0 then
            buyer:pay(vars.sum, seller)
          else
            seller:pay(-vars.sum, buyer)
          end
          if vars.give > 0 then
            seller:take(game.objects[vars.give])
          end
          buyer:take(game.objects[vars.want])
        end
        vars.want, vars.give, vars.sum = 0, 0, 0
      end,
    },
  },
}
